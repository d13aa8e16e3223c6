"""The team's one board, `tasks.md`, and the confirmations that let agents start."""
