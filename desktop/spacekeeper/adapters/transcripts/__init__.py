"""Agents' transcripts, read as turns."""
