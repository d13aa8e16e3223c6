"""An open space as the window holds it: threads, child processes and status."""
