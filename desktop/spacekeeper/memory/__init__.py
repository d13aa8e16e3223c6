"""Memories: their files, their index and the brief."""
