"""The background models: one module per runtime or service."""
