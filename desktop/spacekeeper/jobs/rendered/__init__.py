"""The folder that a job works in: rendering it, and handing its changes back."""
