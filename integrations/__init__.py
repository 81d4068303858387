"""Ways in and out for other programs: MCP, chat, email and webhooks."""
