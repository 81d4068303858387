"""One LISTEN connection for a whole process, open for as long as any stream is."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context
from uuid import UUID

import psycopg
from django.db import connection
from psycopg import sql

from incidents.models.runs import EVENTS_CHANNEL

logger = logging.getLogger(__name__)
RETRY_SECONDS = 1


class Listener:
    _task: asyncio.Task[None]

    def __init__(self) -> None:
        self._watchers: dict[str, set[asyncio.Event]] = {}

    @contextmanager
    def watching(self, run_id: UUID) -> Iterator[asyncio.Event]:
        """Gives a flag that is set whenever the run may have new events."""
        if not self._watchers:  # In an empty context, or it would keep this request's tenant.
            self._task = asyncio.create_task(self._keep_listening(), context=Context())
        changed = asyncio.Event()
        watchers = self._watchers.setdefault(str(run_id), set())
        watchers.add(changed)
        try:
            yield changed
        finally:
            watchers.remove(changed)
            if not watchers:
                del self._watchers[str(run_id)]
            if not self._watchers:
                self._task.cancel()

    async def _keep_listening(self) -> None:
        while True:
            try:
                await self._listen()
            except psycopg.Error:
                logger.warning("Event streams are waiting for the database.")
                await asyncio.sleep(RETRY_SECONDS)

    async def _listen(self) -> None:
        address = connection.get_connection_params()
        del address["cursor_factory"]  # Django's is synchronous.
        async with await psycopg.AsyncConnection.connect(**address, autocommit=True) as listening:
            await listening.execute(sql.SQL("LISTEN {}").format(sql.Identifier(EVENTS_CHANNEL)))
            for run_id in self._watchers:  # Whatever was announced before now went unheard.
                self._wake(run_id)
            async for notice in listening.notifies():
                self._wake(notice.payload)

    def _wake(self, run_id: str) -> None:
        for changed in self._watchers.get(run_id, ()):
            changed.set()


listener = Listener()
