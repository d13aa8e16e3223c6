"""Running the jobs of threads, tasks and routines."""
