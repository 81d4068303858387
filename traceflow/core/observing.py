"""What logs, metrics and traces may know of background work."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.dispatch import Signal

job_ended = Signal()  # Sent with `job` once its end is committed. Receivers cannot fail it.
active_job: ContextVar[tuple[str, UUID] | None] = ContextVar("active_job", default=None)


@contextmanager
def job_scope(model_label: str, job_id: UUID) -> Iterator[None]:
    outer = active_job.set((model_label.rpartition(".")[2].lower(), job_id))
    try:
        yield
    finally:
        active_job.reset(outer)
