"""The chats of Claude Desktop. Its Code tab is Claude Code."""
