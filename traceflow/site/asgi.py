import json
import warnings
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from django.core.asgi import get_asgi_application

from traceflow.core import disk

Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]
FORM_OVERHEAD = 2**16

# WhiteNoise reads its files synchronously; they are small, so buffering them costs nothing.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
django_application = get_asgi_application()


async def application(scope: Any, receive: Receive, send: Send) -> None:
    """Caps the body, which Django would otherwise spool to disk whole before looking at it."""
    limit = settings.MAX_UPLOAD_MB * 2**20 + FORM_OVERHEAD
    declared = int(dict(scope["headers"]).get(b"content-length", 0))
    received = 0

    async def capped_receive() -> Any:
        nonlocal received
        if declared <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        reason = f"The upload is over the limit of {settings.MAX_UPLOAD_MB} MB (MAX_UPLOAD_MB)."
        await _refuse(send, 413, reason)
        return {"type": "http.disconnect"}

    try:
        await django_application(scope, capped_receive, send)
    except OSError as error:  # The body is spooled before any of Django's handlers could answer.
        if not disk.is_full(error):
            raise
        await _refuse(send, 507, disk.FULL)


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    body = json.dumps({"message": reason, "errors": []}).encode()
    await send({"type": "http.response.body", "body": body})
