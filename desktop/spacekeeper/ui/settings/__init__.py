"""A space's settings."""
