"""Limits on how often a tenant may ask for costly work, counted alike by every process."""

from datetime import timedelta
from enum import StrEnum
from math import ceil
from typing import Any

from django.conf import settings
from django.db import connection

from traceflow.core.errors import TooOften
from traceflow.core.tenancy import current_tenant_id

# Each use books its share of an hour, and is refused if that would book more than an hour ahead.
BOOK = """
INSERT INTO core_booking AS booking (tenant_id, work, until)
VALUES (%(tenant)s, %(work)s, statement_timestamp() + %(share)s)
ON CONFLICT (tenant_id, work) DO UPDATE
SET until = greatest(booking.until + %(share)s, excluded.until)
WHERE booking.until + %(share)s <= statement_timestamp() + interval '1 hour'
"""


class Limited(StrEnum):
    ANALYSES = "analyses"
    DIAGNOSES = "diagnoses"
    EXPORTS = "exports"
    MESSAGES = "messages"
    REPEATS = "repeats"
    SEARCHES = "searches"
    VERIFICATIONS = "verifications"


def spend(work: Limited) -> None:
    """An hour's worth may be spent at once, and comes back evenly.

    In a transaction, call it last: the tenant's other callers wait until that ends.
    """
    setting = f"MAX_{work.name}_PER_HOUR"
    limit = getattr(settings, setting)
    share = timedelta(hours=1) / max(limit, 1)
    values: dict[str, Any] = {"tenant": current_tenant_id(), "work": work.value, "share": share}
    with connection.cursor() as cursor:
        if not cursor.execute(BOOK, values).rowcount:
            seconds = ceil(share.total_seconds())
            raise TooOften(
                f"This plant has reached its limit of {limit:,} {work} an hour ({setting}). "
                f"Try again in {seconds} s.",
                seconds,
            )
