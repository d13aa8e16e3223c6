"""The source workspace: the Agent and User roots, and every space."""
