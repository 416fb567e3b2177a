"""The `curator` command."""
