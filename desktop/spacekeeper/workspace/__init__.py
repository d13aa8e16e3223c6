"""What spans a space, the other spaces, and the Agent and User roots."""
