"""Outside formats, read into redacted passages."""
