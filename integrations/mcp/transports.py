"""Streamable HTTP and stdio."""

from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.http.request import split_domain_port, validate_host
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from integrations.mcp.server import server_for
from traceflow.core.errors import Explained


async def over_http(scope: Scope, receive: Receive, send: Send) -> None:
    """Stateless, so any web process can answer, and nothing has to be started beforehand."""
    try:
        server = await _admit(Headers(scope=scope))
    except HTTPException as refusal:
        body = {"message": refusal.detail, "errors": []}
        await JSONResponse(body, refusal.status_code, refusal.headers)(scope, receive, send)
        return
    manager = StreamableHTTPSessionManager(
        server,
        stateless=True,
        json_response=True,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def over_stdio(token: str) -> None:
    if not (server := await server_for(token, is_command=True)):
        raise Explained("Set TRACEFLOW_TOKEN to a valid token: `traceflow create_token` makes one.")
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _admit(headers: Headers) -> Server[Any]:
    # The SDK's own check of these two cannot read Django's patterns, such as ".example.com".
    if not _is_allowed(headers.get("Host", "")):
        raise HTTPException(421, "That host is not in ALLOWED_HOSTS.")
    if "Origin" in headers and not _is_allowed(headers["Origin"].partition("://")[2]):
        raise HTTPException(403, "That origin is not in ALLOWED_HOSTS.")
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    try:
        if scheme.lower() == "bearer" and (server := await server_for(token.strip())):
            return server
    except OperationalError:
        raise HTTPException(503, "The database is not answering. Try again shortly.") from None
    advice = "Send a valid token as `Authorization: Bearer TOKEN`."
    raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})


def _is_allowed(host: str) -> bool:
    domain, _ = split_domain_port(host)
    return bool(domain) and validate_host(domain, settings.ALLOWED_HOSTS)
