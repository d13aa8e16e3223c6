"""Searching by words and by meaning."""
