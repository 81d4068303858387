import asyncio
import os
from typing import Any

from traceflow.accounts import commands


class Command(commands.Command):
    help = "Serves MCP over stdin and stdout, as the API token in TRACEFLOW_TOKEN."

    def handle(self, **options: Any) -> None:
        from integrations.mcp.transports import over_stdio

        asyncio.run(over_stdio(os.environ.get("TRACEFLOW_TOKEN", "").strip()))
