"""Editing text and files."""
