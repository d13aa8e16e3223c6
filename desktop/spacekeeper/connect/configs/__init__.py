"""Adding to an agent's config file, and taking exactly that out again."""
