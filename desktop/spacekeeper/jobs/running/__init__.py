"""Jobs that Spacekeeper runs itself."""
