"""Syncing, backing up and restoring, in the window."""
