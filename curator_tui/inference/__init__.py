"""Local models and remote providers."""
