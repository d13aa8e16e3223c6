"""Connecting the agents that people use in a terminal: their configs, hooks and skills."""
