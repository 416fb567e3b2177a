"""The one error that people see."""


class CuratorError(Exception):
    """Its message is one line that names the cause and, where there is one, the remedy."""
