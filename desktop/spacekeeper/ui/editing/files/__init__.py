"""A tree of files beside their editors."""
