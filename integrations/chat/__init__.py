"""OpenClaw as the chat gateway. Its plugin, in deploy/openclaw, only carries text."""
