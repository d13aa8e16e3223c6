"""Trains the built-in reader. Not shipped."""
