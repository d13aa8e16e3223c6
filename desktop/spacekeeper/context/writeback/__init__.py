"""An agent's own edits, on their way back."""
