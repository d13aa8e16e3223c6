"""Importing other tools' memories."""
