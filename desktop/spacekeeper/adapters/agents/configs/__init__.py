"""Editing an agent's config files, and leaving all else in them as it was."""
