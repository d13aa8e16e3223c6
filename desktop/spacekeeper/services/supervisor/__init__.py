"""Background work: what there is to do, when it is due, and which process may do it."""
