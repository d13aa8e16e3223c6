"""The team's handbook, memory and decisions."""
