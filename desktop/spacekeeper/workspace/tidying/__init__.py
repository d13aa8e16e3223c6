"""Finding the memories that have gone bad, and proposing what to do with them."""
