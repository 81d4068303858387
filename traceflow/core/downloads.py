import asyncio
from collections.abc import AsyncIterator
from typing import IO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 2**18


def download(
    file: IO[bytes], name: str, content_type: str = "application/octet-stream", inline: bool = False
) -> StreamingHttpResponse:
    """Sends a file and closes it. Under ASGI, FileResponse would hold it all in memory."""

    async def chunks() -> AsyncIterator[bytes]:
        with file:
            while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
                yield chunk

    disposition = content_disposition_header(not inline, name)
    return StreamingHttpResponse(
        chunks(), content_type, headers={"Content-Disposition": disposition}
    )
