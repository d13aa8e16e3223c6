"""The only way in which a space's files change."""
