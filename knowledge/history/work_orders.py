"""Storing work orders, each once however often it is exported."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import connection, transaction

from knowledge.exports.records import WorkOrder
from knowledge.history import meaning, postings
from knowledge.history.planned import sounds_planned
from knowledge.history.traits import traits_of
from knowledge.history.twins import Row, pair_with_stored, without_repeats
from knowledge.history.wording import wording_of
from knowledge.machines.registry import hold_records, register_all
from knowledge.models import HistoryEntry, HistoryImport
from traceflow.core.tenancy import current_tenant_id

BATCH = 10_000
# A later export may hold these for an order that was still open in an earlier one.
OUTCOME = {"day": None, "cause": "", "fix": "", "downtime_minutes": None, "planned": None}

# Cells come in the order of Row's fields, and then of its traits.
INSERT = """
INSERT INTO knowledge_historyentry (
    tenant_id, source_id, confirmed_by, retired,
    machine_id, day, reference, error_code, wording, cause, fix, downtime_minutes, planned, problem,
    kind, symptom, part, sounds_planned)
SELECT %s, %s, '', false,
    (cells->>0)::uuid, (cells->>1)::date, cells->>2, cells->>3, (cells->>4)::bigint,
    cells->>5, cells->>6, (cells->>7)::integer, (cells->>8)::boolean, cells->>9,
    (cells->>12)::bigint, cells->>13, cells->>14, (cells->>15)::boolean
FROM jsonb_array_elements(%s::jsonb) cells RETURNING id
"""
COMPLETE = """
UPDATE knowledge_historyentry SET
    day = coalesce(day, (cells->>1)::date),
    cause = coalesce(nullif(cause, ''), cells->>5),
    fix = coalesce(nullif(fix, ''), cells->>6),
    downtime_minutes = coalesce(downtime_minutes, (cells->>7)::integer),
    planned = coalesce(planned, (cells->>8)::boolean)
FROM jsonb_array_elements(%s::jsonb) cells WHERE id = (cells->>10)::bigint
"""


@dataclass(frozen=True)
class Added:
    count: int
    repeated_ids: list[int]  # Entries that were stored already.
    completed: dict[int, list[str]]  # Those of them that gained fields, and which.


@transaction.atomic
def add_work_orders(rows: Iterable[WorkOrder], source: HistoryImport | None = None) -> Added:
    hold_records()
    new, pairs = pair_with_stored(_as_rows(list(without_repeats(rows))))
    for start in range(0, len(new), BATCH):
        _insert(new[start : start + BATCH], source)
    completed = {twin.id: gains for row, twin in pairs if (gains := _gains(row, twin))}
    _complete([row._replace(id=twin.id) for row, twin in pairs if twin.id in completed])
    if new:
        meaning.catch_up()
    return Added(len(new), [twin.id for _, twin in pairs], completed)


def _as_rows(orders: Sequence[WorkOrder]) -> list[Row]:
    categories = dict.fromkeys((order.machine for order in orders), "")
    categories |= {order.machine: order.category for order in orders if order.category}
    machine_ids = {name: machine.pk for name, machine in register_all(categories).items()}
    return [
        Row(
            machine_ids[order.machine],
            order.day,
            order.reference,
            order.error_code,
            wording_of(order.problem),
            order.cause,
            order.fix,
            order.downtime_minutes,
            order.planned,
            order.problem,
        )
        for order in orders
    ]


def _insert(rows: Sequence[Row], source: HistoryImport | None) -> None:
    cells = _as_json([_with_traits(row) for row in rows])
    with connection.cursor() as cursor:
        cursor.execute(INSERT, [current_tenant_id(), source.pk if source else None, cells])
        ids = [entry_id for (entry_id,) in cursor.fetchall()]
    postings.add(zip(ids, rows, strict=True))


def _with_traits(row: Row) -> tuple[object, ...]:
    traits = traits_of(row.error_code, row.problem, row.wording)
    return *row, *traits, sounds_planned(row.error_code, row.problem, row.cause)


def _gains(row: Row, twin: Row) -> list[str]:
    if twin.confirmed_at:  # A person's word stands, blanks included.
        return []
    return [
        name
        for name, blank in OUTCOME.items()
        if getattr(twin, name) == blank != getattr(row, name)
    ]


def _complete(rows: Sequence[Row]) -> None:
    with connection.cursor() as cursor:
        for start in range(0, len(rows), BATCH):
            cursor.execute(COMPLETE, [_as_json(rows[start : start + BATCH])])
    postings.renew(HistoryEntry.objects.filter(pk__in=[row.id for row in rows]))


def _as_json(rows: Sequence[tuple[object, ...]]) -> str:
    return json.dumps(rows, default=str, ensure_ascii=False)
