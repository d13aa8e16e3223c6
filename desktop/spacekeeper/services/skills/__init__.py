"""Skills at work: how they are used, and trying them out."""
