"""The Repository: every file of the space in one tree, and what a citation opens."""
