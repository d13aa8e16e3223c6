"""The space's files."""
