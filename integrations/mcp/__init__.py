"""The MCP server. The SDK is slow to import, so nothing loads it before the first request."""
