"""Running an agent program for one job."""
