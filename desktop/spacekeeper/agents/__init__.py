"""What Spacekeeper knows about each agent program."""
