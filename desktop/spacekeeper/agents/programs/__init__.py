"""Running an agent for one job: a module for each kind of program."""
