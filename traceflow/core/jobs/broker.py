"""django-q2's ORM broker, first in first out and woken by NOTIFY instead of polling."""

import logging
import time
from functools import cached_property

import psycopg
from django.db import Error, connection, transaction
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from psycopg import sql

logger = logging.getLogger(__name__)
POLL_SECONDS = 2


class Broker(ORM):  # type: ignore[misc]
    def enqueue(self, task: str) -> int:
        task_id: int = super().enqueue(task)
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify(%s, '')", [self.list_key])
        return task_id

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            listener = self._listener  # Listen before looking, or a task could slip between.
            if tasks := self._take():
                return tasks
            list(listener.notifies(timeout=POLL_SECONDS, stop_after=1))
        except (Error, psycopg.Error):
            logger.warning("The %s queue is waiting for the database.", self.list_key)
            self.__dict__.pop("_listener", None)
            connection.close()
            time.sleep(1)
        return []

    def acknowledge(self, task_id: int) -> None:
        """Taking a task already removed it; the sweeper replaces any that is then lost."""

    @transaction.atomic
    def _take(self) -> list[tuple[int, str]]:
        waiting = OrmQ.objects.filter(key=self.list_key).select_for_update(skip_locked=True)
        tasks = list(waiting.order_by("pk").values_list("pk", "payload")[:1])
        OrmQ.objects.filter(pk__in=[pk for pk, _ in tasks]).delete()
        return tasks

    @cached_property
    def _listener(self) -> psycopg.Connection:
        listener = psycopg.connect(**connection.get_connection_params(), autocommit=True)
        listener.execute(sql.SQL("LISTEN {}").format(sql.Identifier(self.list_key)))
        return listener
