"""What a job starts with."""
