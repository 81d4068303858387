import json
import warnings
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from django.core.asgi import get_asgi_application

from traceflow.core import disk

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]
Application = Callable[[Any, Receive, Send], Awaitable[None]]
FORM_OVERHEAD = 2**16

# WhiteNoise reads its files synchronously; they are small, so buffering them costs nothing.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
django_application = get_asgi_application()


async def application(scope: Any, receive: Receive, send: Send) -> None:
    if scope["path"].rstrip("/") == "/mcp":
        from integrations.mcp.transports import over_http  # The SDK is slow to import.

        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        reason = f"The body is over the limit of {limit:,} bytes."
        await _capped(over_http, limit, reason)(scope, receive, send)
        return
    limit = settings.MAX_UPLOAD_MB * 2**20 + FORM_OVERHEAD
    reason = f"The upload is over the limit of {settings.MAX_UPLOAD_MB} MB (MAX_UPLOAD_MB)."
    try:
        await _capped(django_application, limit, reason)(scope, receive, send)
    except OSError as error:  # The body is spooled before any of Django's handlers could answer.
        if not disk.is_full(error):
            raise
        await _refuse(send, 507, disk.FULL)


def _capped(inner: Application, limit: int, reason: str) -> Application:
    """Caps the body, which would otherwise be spooled whole before anything looked at it."""

    async def capped(scope: Any, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_up_to_limit() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return message if received <= limit else {"type": "http.disconnect"}

        async def send_unless_over(message: Any) -> None:
            if received <= limit:
                await send(message)

        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        if declared <= limit:
            await inner(scope, receive_up_to_limit, send_unless_over)
        if max(declared, received) > limit:
            await _refuse(send, 413, reason)

    return capped


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    body = json.dumps({"message": reason, "errors": []}).encode()
    await send({"type": "http.response.body", "body": body})
