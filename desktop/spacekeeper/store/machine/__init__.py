"""What this machine keeps about a space."""
