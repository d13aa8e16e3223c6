"""Documents and links that the team shares."""
