"""What agents get, and what comes back."""
