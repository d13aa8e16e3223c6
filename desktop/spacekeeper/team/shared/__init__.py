"""Documents and links that are shared with the team, and reading the text in them."""
