"""The active tenant. Managers filter by it, and the database backend passes it to PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

active_tenant: ContextVar[int | None] = ContextVar("active_tenant", default=None)


class NoActiveTenant(RuntimeError):
    pass


@contextmanager
def tenant_scope(tenant_id: int | None) -> Iterator[None]:
    outer = active_tenant.set(tenant_id)
    try:
        yield
    finally:
        active_tenant.reset(outer)


def current_tenant_id() -> int:
    tenant_id = active_tenant.get()
    if tenant_id is None:
        raise NoActiveTenant("A tenant's rows can only be reached inside tenant_scope().")
    return tenant_id
