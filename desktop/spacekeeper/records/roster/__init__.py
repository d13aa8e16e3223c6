"""The people and agents of a team."""
