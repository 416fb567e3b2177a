"""Passages in, cards out. No files and no database."""
