"""Keyword and vector search."""
