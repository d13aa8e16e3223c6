"""Bringing in the memories that other tools keep."""
