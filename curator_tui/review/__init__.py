"""A verdict becomes a planned change, which is applied, journalled and can be undone."""
