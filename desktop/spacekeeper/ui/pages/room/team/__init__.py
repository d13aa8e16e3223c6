"""The team's records."""
