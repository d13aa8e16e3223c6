"""Git remotes and backups."""
