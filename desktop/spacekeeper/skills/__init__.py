"""Skills: folders in the Agent Skills format, and what the space knows about each."""
