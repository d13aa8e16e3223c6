"""Changes, history, the cache, and catching up with other programs."""
