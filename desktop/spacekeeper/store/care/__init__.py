"""Looking after a store: its health, its secrets and this person's list of spaces."""
