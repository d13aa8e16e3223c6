"""Finding secrets and keeping them out of a space."""
