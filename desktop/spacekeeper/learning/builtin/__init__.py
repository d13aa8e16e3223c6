"""The reader that needs no language model: it picks the person's own sentences."""
