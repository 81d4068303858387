"""The product's ASGI application on loopback, in this process, and the MCP SDK's client for it."""

import asyncio
import socket
import threading
from contextlib import asynccontextmanager, contextmanager

import httpx2
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from traceflow.site.asgi import application


@contextmanager
def serving():
    """Gives the address of /mcp. Tests that use it need the `committed` fixture."""
    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=[[listening]], daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listening.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join()


class McpClient:
    def __init__(self, url, token, mode="auto"):
        self.url, self.token, self.mode = url, token, mode

    def tools(self):
        return {each.name: each for each in self._ask(lambda client: client.list_tools()).tools}

    def call(self, name, /, **arguments):
        return self._ask(lambda client: client.call_tool(name, arguments))

    def data(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert not result.is_error, result.content
        return result.structured_content["data"]

    def refusal(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error
        return result.content[0].text

    def _ask(self, question):
        async def ask():
            async with self._connected() as client:
                return await question(client)

        return asyncio.run(ask())

    @asynccontextmanager
    async def _connected(self):
        headers = {"Authorization": f"Bearer {self.token}"}
        # Plain HTTP, and loading the certificates would take longer than the call.
        async with httpx2.AsyncClient(headers=headers, timeout=120, verify=False) as http:
            transport = streamable_http_client(self.url, http_client=http)
            async with Client(transport, mode=self.mode, validate_tool_results=False) as client:
                yield client
