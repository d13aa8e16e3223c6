"""Pure functions on text: front matter, differences, names."""
