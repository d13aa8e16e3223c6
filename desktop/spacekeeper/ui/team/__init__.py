"""The pages of the team's files."""
