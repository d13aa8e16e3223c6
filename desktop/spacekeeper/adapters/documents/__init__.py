"""The text in documents."""
