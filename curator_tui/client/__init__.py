"""Finding, starting and calling the service."""
