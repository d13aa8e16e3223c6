"""Other people's programs and formats."""
