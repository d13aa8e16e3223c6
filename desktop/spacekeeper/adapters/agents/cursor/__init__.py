"""The Cursor editor and its command-line agent."""
