"""Sharing a space through a git remote, and backing it up."""
