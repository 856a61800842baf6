"""The ways in: the command line, the hook, MCP and OpenClaw's chats."""
