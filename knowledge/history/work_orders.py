"""Storing work orders, each once however often it is exported."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple
from uuid import UUID

from django.db import connection, transaction

from knowledge.history import meaning, postings
from knowledge.history.wording import wording_of
from knowledge.machines.registry import hold_records, register_all
from knowledge.models import HistoryEntry, HistoryImport
from traceflow.core.tenancy import current_tenant_id

BATCH = 10_000
Identity = tuple[UUID, date | None, str, str, int]  # Machine, day, number, code and wording.

INSERT = """
INSERT INTO knowledge_historyentry (
    tenant_id, source_id, machine_id, day, reference, error_code, problem, cause, fix,
    downtime_minutes, wording, confirmed_by, retired)
SELECT %s, %s, (cells->>0)::uuid, (cells->>1)::date, cells->>2, cells->>3, cells->>4, cells->>5,
    cells->>6, (cells->>7)::integer, (cells->>8)::bigint, '', false
FROM jsonb_array_elements(%s::jsonb) cells RETURNING id
"""
# A later export may hold the outcome of an order that was still open in an earlier one.
COMPLETE = """
UPDATE knowledge_historyentry SET
    cause = coalesce(nullif(cause, ''), cells->>1), fix = coalesce(nullif(fix, ''), cells->>2),
    downtime_minutes = coalesce(downtime_minutes, (cells->>3)::integer)
FROM jsonb_array_elements(%s::jsonb) cells WHERE id = (cells->>0)::bigint
"""


class WorkOrder(NamedTuple):
    machine: str
    day: date | None
    problem: str
    reference: str = ""
    error_code: str = ""
    cause: str = ""
    fix: str = ""
    downtime_minutes: int | None = None
    category: str = ""  # Given to a machine that has none.
    rest: int = 0  # A hash of the row's other cells, which tells look-alikes apart.


@dataclass
class Added:
    count: int = 0
    repeated_ids: list[int] = field(default_factory=list)  # Entries that were already stored.


class Stored(NamedTuple):
    id: int
    cause: str
    fix: str
    downtime_minutes: int | None


@transaction.atomic
def add_work_orders(rows: Iterable[WorkOrder], source: HistoryImport | None = None) -> Added:
    orders = list(_without_repeats(rows))
    hold_records()
    categories = dict.fromkeys((order.machine for order in orders), "")
    categories |= {order.machine: order.category for order in orders if order.category}
    machines = {name: machine.pk for name, machine in register_all(categories).items()}
    stored = _stored(set(machines.values()))
    new, known = [], []
    for order in orders:
        machine, wording = machines[order.machine], wording_of(order.problem)
        twins = stored.get((machine, order.day, order.reference, order.error_code, wording))
        if twins and (twin := _take_twin(twins, order)):
            known.append((twin, order))
        else:
            new.append((machine, wording, order))
    for start in range(0, len(new), BATCH):
        _insert(new[start : start + BATCH], source)
    _complete([pair for pair in known if _adds_outcome(*pair)])
    if new:
        meaning.catch_up()
    return Added(len(new), [twin.id for twin, _ in known])


def _without_repeats(rows: Iterable[WorkOrder]) -> Iterator[WorkOrder]:
    """Rows alike in every cell are one event, unless they have neither a date nor a number."""
    seen = set()
    for row in rows:
        if row not in seen or not (row.day or row.reference):
            seen.add(row)
            yield row


def _stored(machine_ids: set[UUID]) -> dict[Identity, list[Stored]]:
    entries = HistoryEntry.objects.filter(machine__in=machine_ids, fault_id=None).order_by("-id")
    identity = ("machine", "day", "reference", "error_code", "wording")
    stored = defaultdict(list)
    for row in entries.values_list(*identity, *Stored._fields).iterator(BATCH):
        stored[row[: len(identity)]].append(Stored(*row[len(identity) :]))
    return stored


def _take_twin(twins: list[Stored], order: WorkOrder) -> Stored | None:
    """Each stored entry answers for one row, so a second breakdown that day is still new."""
    return twins.pop()


def _insert(batch: Sequence[tuple[UUID, int, WorkOrder]], source: HistoryImport | None) -> None:
    rows = [
        (
            machine,
            o.day,
            o.reference,
            o.error_code,
            o.problem,
            o.cause,
            o.fix,
            o.downtime_minutes,
            w,
        )
        for machine, w, o in batch
    ]
    with connection.cursor() as cursor:
        values = json.dumps(rows, default=str, ensure_ascii=False)
        cursor.execute(INSERT, [current_tenant_id(), source and source.pk, values])
        ids = [entry_id for (entry_id,) in cursor.fetchall()]
    postings.add(zip(ids, (order for *_, order in batch), strict=True))


def _adds_outcome(twin: Stored, order: WorkOrder) -> bool:
    return any(getattr(order, name) and not getattr(twin, name) for name in Stored._fields[1:])


def _complete(pairs: Sequence[tuple[Stored, WorkOrder]]) -> None:
    rows = [(twin.id, order.cause, order.fix, order.downtime_minutes) for twin, order in pairs]
    with connection.cursor() as cursor:
        cursor.execute(COMPLETE, [json.dumps(rows)])
    postings.add(
        (twin.id, WorkOrder("", None, "", cause=order.cause, fix=order.fix))
        for twin, order in pairs
    )
