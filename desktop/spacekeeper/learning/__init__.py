"""Reading finished jobs and proposing what to keep."""
