import asyncio
from collections.abc import Callable
from typing import TypeVar

from django.db import connections

from traceflow.core.tenancy import tenant_scope

Result = TypeVar("Result")


async def in_thread(
    tenant_id: int | None, work: Callable[..., Result], *arguments: object
) -> Result:
    """For queries beside Django, where nothing else enters the tenant or frees the connection."""

    def scoped() -> Result:
        try:
            with tenant_scope(tenant_id):
                return work(*arguments)
        finally:
            connections.close_all()

    return await asyncio.to_thread(scoped)
