"""A time limit for one tool call.

A tool's time goes in the database, so the limit cancels the statement in flight and refuses the
next. The tool stays on the caller's thread, with its tenant and its connection.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection

from agents.case import Case
from agents.events import EventType
from agents.status import OverBudget


class TooSlow(OverBudget):
    pass


@contextmanager
def time_limit(case: Case, name: str) -> Iterator[None]:
    seconds, expired = settings.MAX_TOOL_SECONDS, threading.Event()
    connection.ensure_connection()
    session = connection.connection

    def expire() -> None:
        expired.set()
        session.cancel_safe()

    def unless_expired(execute: Callable[..., Any], *statement: Any) -> Any:
        if expired.is_set():
            raise OperationalError
        return execute(*statement)

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        with connection.execute_wrapper(unless_expired):
            yield
    except OperationalError:
        if not expired.is_set():
            raise
        why = f"{name} was stopped at the limit of {seconds} seconds (MAX_TOOL_SECONDS)."
        case.emit(EventType.TOOL_TIMED_OUT, why, name=name)
        raise TooSlow(why) from None
    finally:
        timer.cancel()
        timer.join()  # A cancellation under way must not strike the next statement.
