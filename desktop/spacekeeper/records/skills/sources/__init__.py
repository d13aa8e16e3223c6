"""Where skills are installed from."""
