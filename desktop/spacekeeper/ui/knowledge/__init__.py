"""The work record in the window."""
