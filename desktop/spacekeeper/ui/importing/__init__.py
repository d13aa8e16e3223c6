"""Bringing in memories from other tools."""
