"""The Routines page."""
