"""The kit that pages are assembled from. It knows nothing of spaces."""
