"""Telling a worker that is slow from one that is alive but will never finish."""

import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil
from django.conf import settings
from django.db import connection
from django_q.signals import post_execute_in_worker, post_spawn, pre_execute

WORTHWHILE_CPU_SECONDS = 2  # More than renewing a lease uses in WORKER_STALL_SECONDS.


class Watchdog:
    """Made before the cluster forks, so that the worker process can report to it."""

    def __init__(self) -> None:
        self._busy = multiprocessing.RawValue("b", False)
        self._statements = multiprocessing.RawValue("Q", 0)
        self._statements_seen, self._cpu_seen = 0, 0.0
        self._progressed_at = time.monotonic()
        post_spawn.connect(self._count_statements)
        pre_execute.connect(self._note_task)
        post_execute_in_worker.connect(self._note_task)

    def stall(self, tasks_waiting: bool) -> str:
        """Why the worker counts as stalled, or nothing if it does not."""
        cpu = 0.0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.status() == psutil.STATUS_STOPPED:
                    return f"its process {process.pid} has been suspended"
                cpu += sum(process.cpu_times()[:4])  # With that of its children that have ended.
        computing = self._busy.value and abs(cpu - self._cpu_seen) > WORTHWHILE_CPU_SECONDS
        has_work = self._busy.value or tasks_waiting
        if not has_work or computing or self._statements.value != self._statements_seen:
            self._statements_seen, self._cpu_seen = self._statements.value, cpu
            self._progressed_at = time.monotonic()
        limit = max(settings.WORKER_STALL_SECONDS, 2 * settings.LLM_TIMEOUT_SECONDS)
        if time.monotonic() - self._progressed_at > limit:
            return f"it has had work but done none for {limit} seconds (WORKER_STALL_SECONDS)"
        return ""

    def _note_task(self, signal: object, **kwargs: Any) -> None:
        self._busy.value = signal is pre_execute

    def _count_statements(self, **kwargs: Any) -> None:
        """On the job's own thread only: the one that renews its lease goes on regardless."""

        def counting(execute: Callable[..., Any], *statement: Any) -> Any:
            self._statements.value += 1
            return execute(*statement)

        connection.execute_wrappers.append(counting)
