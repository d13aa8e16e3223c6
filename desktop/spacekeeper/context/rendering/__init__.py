"""The folder that a job of a thread works in."""
