"""django-q2's ORM broker, fair between tenants and woken by NOTIFY instead of polling.

A task's key names its lane, as in `diagnosis:17`. Each lane is first in first out, and the lanes
of a queue take turns, so one tenant's backlog costs another tenant one turn.
"""

import logging
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

import psycopg
from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from psycopg import sql

from traceflow.core.models.jobs import LEASE

logger = logging.getLogger(__name__)
POLL_SECONDS = 2

PUT = """
INSERT INTO django_q_ormq (key, payload, lock)
SELECT %s, %s, statement_timestamp() FROM pg_notify(%s, '') RETURNING id
"""
# A task that is not acknowledged by the time its lock lapses is given out again, in its old place.
TAKE = """
UPDATE django_q_ormq SET lock = statement_timestamp() + %(lease)s WHERE id = (
    SELECT id FROM django_q_ormq
    WHERE starts_with(key, %(queue)s) AND lock <= statement_timestamp()
    ORDER BY key <= %(last)s, key, id LIMIT 1 FOR UPDATE SKIP LOCKED
) RETURNING id, key, payload
"""


def lane(queue: str, tenant_id: int, *, resumed: bool = False) -> str:
    """Work that was interrupted has its own, so that it need not wait out the backlog again."""
    return f"{queue}:{tenant_id}{':resumed' if resumed else ''}"


def waiting_tasks(queue: str) -> QuerySet[OrmQ]:
    """Those that no worker holds. `lock` is the time since which each has waited."""
    return _tasks(queue).filter(lock__lte=Now())


def tenants_with_tasks(queue: str) -> set[int]:
    return {
        int(key.split(":")[1]) for key in _tasks(queue).values_list("key", flat=True).distinct()
    }


def _tasks(queue: str) -> QuerySet[OrmQ]:
    tasks: QuerySet[OrmQ] = OrmQ.objects.filter(key__startswith=f"{queue}:")
    return tasks


class Broker(ORM):  # type: ignore[misc]
    """Made with a lane to put tasks in, and with a queue's name to take them out."""

    last_lane = ""

    @property
    def queue(self) -> str:
        return str(self.list_key).partition(":")[0]

    def enqueue(self, task: str) -> int:
        with connection.cursor() as cursor:
            return int(cursor.execute(PUT, [self.list_key, task, self.queue]).fetchone()[0])

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            listener = self._listener  # Listen before looking, or a task could slip between.
            list(listener.notifies(timeout=0))  # Unread, they would pile up behind a backlog.
            if tasks := self.take():
                return tasks
            list(listener.notifies(timeout=POLL_SECONDS, stop_after=1))
        except (Error, psycopg.Error):
            logger.warning("The %s queue is waiting for the database.", self.queue)
            self.__dict__.pop("_listener", None)
            connection.close()
            time.sleep(1)
        return []

    def take(self) -> list[tuple[int, str]]:
        values: dict[str, Any] = {"queue": f"{self.queue}:", "last": self.last_lane, "lease": LEASE}
        with connection.cursor() as cursor:
            if not (row := cursor.execute(TAKE, values).fetchone()):
                return []
        task_id, self.last_lane, payload = row
        return [(task_id, payload)]

    def acknowledge(self, task_id: int) -> None:
        with suppress(Error):  # The task then comes again, and finds its job done.
            self.delete(task_id)

    @cached_property
    def _listener(self) -> psycopg.Connection:
        listener = psycopg.connect(**connection.get_connection_params(), autocommit=True)
        listener.execute(sql.SQL("LISTEN {}").format(sql.Identifier(self.queue)))
        return listener
