"""The faults that keep coming back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from analyses.sources import records
from knowledge.models import HistoryEntry

_TROUBLE = re.compile(r"\b(?:fault|alarm|error|problem|breakdown)", re.IGNORECASE)


def is_fault(entry: HistoryEntry) -> bool:
    is_told = entry.symptom or _TROUBLE.search(entry.problem)
    return bool(entry.error_code or entry.fault_id or is_told) and not entry.is_planned


def repeated(entries: Iterable[HistoryEntry]) -> list[list[HistoryEntry]]:
    """Those of one trouble together, the commonest first. Two on one day are no repeat."""
    troubles = defaultdict(list)
    for entry in entries:
        if entry.error_code or entry.problem:
            troubles[records.trouble(entry)].append(entry)
    again = (it for it in troubles.values() if len({(e.machine_id, e.day) for e in it}) > 1)
    return sorted(again, key=len, reverse=True)


def usual_gap(entries: Sequence[HistoryEntry]) -> int | None:
    """The median of the days between one and the next on the same machine."""
    days = sorted({(str(each.machine_id), each.day) for each in entries if each.day})
    gaps = [(later - day).days for (one, day), (other, later) in pairwise(days) if one == other]
    return round(median(gaps)) if gaps else None
