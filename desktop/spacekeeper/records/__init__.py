"""Each folder parses one kind of file and builds its Changes."""
