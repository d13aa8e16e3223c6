"""Reading jobs, and proposing what to keep."""
