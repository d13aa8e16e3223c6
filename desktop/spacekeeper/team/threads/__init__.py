"""Threads: a conversation, its goal, its checklist and its notes."""
