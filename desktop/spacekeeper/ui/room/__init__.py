"""The Room: threads, their conversations, and the rail beside them."""
