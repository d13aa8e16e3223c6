"""The first five minutes: what this machine has, and making use of it."""
