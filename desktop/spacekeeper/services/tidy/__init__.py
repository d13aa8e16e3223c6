"""Proposing to merge, update and archive memories."""
