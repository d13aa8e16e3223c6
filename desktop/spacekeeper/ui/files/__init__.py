"""A tree of files beside their editors, for any folder that can be listed, read and changed."""
