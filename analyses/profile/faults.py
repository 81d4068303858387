"""The faults that keep coming back, and what became of each fix."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

from agents.tools.repairs import is_advisable, says_something
from analyses import records
from knowledge.models import HistoryEntry

LEAST_QUIET_DAYS = 30
GONE_AFTER_DAYS = 365  # A machine with no record for this long may have left the plant.

_PLANNED = re.compile(
    r"\b(?:p?pm|planned|sched\w*|routine|preventa?t?ive|annual|monthly|weekly|service|inspection)\b",
    re.IGNORECASE,
)
_REPAIR = re.compile(r"\b(?:repl\w*|repair\w*|renew\w*|chang\w+|c/o|reseal\w*|refit\w*)\b", re.I)


@dataclass(frozen=True)
class Fix:
    entry: HistoryEntry
    days: int  # Until the fault came back, or else until the records end.
    came_back: HistoryEntry | None
    earlier: int  # Days on which the machine had this fault before.
    held: bool


def is_fault(entry: HistoryEntry) -> bool:
    return bool(entry.error_code or entry.fault_id or (entry.symptom and not is_planned(entry)))


def is_planned(entry: HistoryEntry) -> bool:
    return not entry.error_code and bool(_PLANNED.search(entry.problem))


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


def fix_of(entry: HistoryEntry) -> str:
    """An export with one column of text has the job in it, as in "replace burst hose"."""
    told = entry.fix or (entry.problem if _REPAIR.search(entry.problem) else "")
    return told if says_something(told) else ""


def fixes(everything: Sequence[HistoryEntry], end: date) -> Iterator[Fix]:
    """`everything` is the machines' whole history, oldest first; the plant's runs to `end`."""
    series: dict[Hashable, dict[date, HistoryEntry]] = defaultdict(dict)
    last_heard = {entry.machine_id: entry.day for entry in everything if entry.day}
    for entry in everything:
        if entry.day and is_fault(entry):
            days = series[entry.machine_id, records.trouble(entry)]
            if entry.day not in days or fix_of(entry):
                days[entry.day] = entry
    for days in series.values():
        dated = list(days.items())
        for earlier, (day, entry) in enumerate(dated):
            if not fix_of(entry):
                continue
            if earlier + 1 < len(dated):
                next_day, again = dated[earlier + 1]
                yield Fix(entry, (next_day - day).days, again, earlier, held=False)
            elif is_advisable(fix_of(entry)):
                heard = last_heard[entry.machine_id]
                quiet = ((heard if (end - heard).days > GONE_AFTER_DAYS else end) - day).days
                needed = max(LEAST_QUIET_DAYS, usual_gap(list(days.values())) or 0)
                yield Fix(entry, quiet, None, earlier, held=quiet >= needed)
