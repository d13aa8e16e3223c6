"""Other tools' memories."""
