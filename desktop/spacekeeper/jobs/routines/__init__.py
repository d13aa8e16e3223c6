"""Keeping routines, and running those that are due."""
