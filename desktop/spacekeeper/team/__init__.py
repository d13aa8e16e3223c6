"""The records that people and agents share: threads, profiles and the team's files."""
