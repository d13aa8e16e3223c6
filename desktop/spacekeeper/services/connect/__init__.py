"""Agents that work in a terminal or an editor."""
