"""Hooks, MCP and their installation."""
