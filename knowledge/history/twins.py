"""Telling which work orders are stored already. Each entry answers for one row at most, so a
second breakdown on the same day is still new."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge.exports.records import WorkOrder
from knowledge.models import HistoryEntry

LOOK_ALIKES_TRIED = 20


class Row(NamedTuple):
    """A work order in the terms of the table."""

    machine_id: UUID
    day: date | None
    reference: str
    error_code: str
    wording: int
    cause: str
    fix: str
    downtime_minutes: int | None
    planned: bool | None
    problem: str = ""
    id: int = 0
    confirmed_at: datetime | None = None

    @property
    def content(self) -> Hashable:
        return self[:7]

    @property
    def occasion(self) -> Hashable:
        return (self.machine_id, self.reference) if self.reference else self[:5]


def without_repeats(orders: Iterable[WorkOrder]) -> Iterator[WorkOrder]:
    """Rows alike in every cell are one event, unless they have neither a date nor a number."""
    seen = set()
    for order in orders:
        if order not in seen or not (order.day or order.reference):
            seen.add(order)
            yield order


def pair_with_stored(rows: Sequence[Row]) -> tuple[list[Row], list[tuple[Row, Row]]]:
    """The rows that are new, and the others each with its stored twin."""
    by_content = defaultdict(list)
    for entry in _stored({row.machine_id for row in rows}):
        by_content[entry.content].append(entry)
    pairs, unpaired = [], []
    for row in rows:
        if twins := by_content.get(row.content):
            pairs.append((row, twins.pop()))
        else:
            unpaired.append(row)
    if not unpaired:
        return [], pairs
    by_occasion = defaultdict(list)
    for twins in by_content.values():
        for entry in twins:
            by_occasion[entry.occasion].append(entry)
    new = []
    for row in unpaired:
        twins = by_occasion.get(row.occasion, [])
        tried = range(max(0, len(twins) - LOOK_ALIKES_TRIED), len(twins))
        place = next((at for at in reversed(tried) if _is_revision(row, twins[at])), None)
        if place is None:
            new.append(row)
        else:
            pairs.append((row, twins.pop(place)))
    return new, pairs


def _stored(machine_ids: set[UUID]) -> Iterator[Row]:
    entries = HistoryEntry.objects.filter(machine__in=machine_ids, fault_id=None).order_by("-id")
    return map(Row._make, entries.values_list(*Row._fields).iterator(10_000))


def _is_revision(row: Row, entry: Row) -> bool:
    """Whether two accounts of one occasion are the same order, exported at different times."""
    if row.reference:  # Some systems give a number out again, so the number alone is too little.
        if row.day and entry.day:
            return row.day == entry.day
        return row.wording == entry.wording
    outcomes = ((row.cause, entry.cause), (row.fix, entry.fix))
    return bool(entry.confirmed_at) or all(a == b or not (a and b) for a, b in outcomes)
