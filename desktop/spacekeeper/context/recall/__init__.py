"""Search over all kinds of record, citations, and what agents may read."""
