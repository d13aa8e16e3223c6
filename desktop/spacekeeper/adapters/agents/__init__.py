"""Agent programs: running them, connecting them and finding their history."""
