"""The one write path, and the history behind it."""
