"""Any file by its path; moves and undo across the roots."""
