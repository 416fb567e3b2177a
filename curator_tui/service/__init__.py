"""The one process that owns a workspace."""
