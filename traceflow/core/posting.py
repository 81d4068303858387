"""One POST to an outside system: to an allowed host, in bounded time, with no redirect followed."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from django.utils.text import Truncator

from traceflow.core.errors import Explained
from traceflow.core.outside import validate_outside_url

TIMEOUT_SECONDS = 10
REPLY_CHARS = 200

_NOT_TEXT = re.compile(r"<[^<>]*>|[\x00-\x1f\x7f]")


class Unreachable(Explained):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    text: str  # Only its start.
    retry_after: timedelta | None

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def said(self) -> str:
        """A sentence to put after another, or nothing."""
        text = " ".join(_NOT_TEXT.sub(" ", self.text).split())
        return f" It said: “{Truncator(text).chars(REPLY_CHARS)}”" if text else ""


def post(url: str, body: str, headers: dict[str, str], key: str = "") -> Reply:
    """Sends JSON. `key` goes as a bearer token, and is struck from the reply."""
    try:
        validate_outside_url(url)
    except ValidationError as refusal:
        raise Explained(refusal.message) from None
    headers = headers | {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    reply = async_to_sync(_exchange)(url, body, headers)
    return replace(reply, text=reply.text.replace(key, "[its key]")) if key else reply


async def _exchange(url: str, body: str, headers: dict[str, str]) -> Reply:
    """Async for its one deadline: httpx's own starts afresh with each byte that arrives."""
    import httpx  # Slow to import, and every command loads this module.

    deadline = asyncio.get_running_loop().time() + TIMEOUT_SECONDS
    async with httpx.AsyncClient(timeout=None) as client:
        request = client.build_request("POST", url, content=body, headers=headers)
        try:
            async with asyncio.timeout_at(deadline):
                response = await client.send(request, stream=True)
        except (httpx.TransportError, TimeoutError) as error:
            raise Unreachable(f"could not be reached ({type(error).__name__}).") from None
        start = b""
        with suppress(httpx.TransportError, TimeoutError):  # The status has said how it went.
            async with asyncio.timeout_at(deadline):
                start = await anext(response.aiter_raw(), b"")  # One read, never unpacked.
    pause = _pause(response.headers.get("Retry-After", ""))
    return Reply(response.status_code, start.decode(errors="replace"), pause)


def _pause(retry_after: str) -> timedelta | None:
    if re.fullmatch("[0-9]{1,9}", retry_after):
        return timedelta(seconds=int(retry_after))
    if moment := parse_http_date_safe(retry_after):
        return timedelta(seconds=max(moment - timezone.now().timestamp(), 0))
    return None
