"""The Board page, and a task as the Room and the Inbox show it."""
