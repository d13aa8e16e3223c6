"""The places that skills come from. Each is only read."""
