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
from knowledge.history.likeness import things_named
from knowledge.history.wording import concepts
from knowledge.models import HistoryEntry

# A fix has held once it outlasts the longest earlier pause in its fault, within these bounds.
LEAST_QUIET_DAYS, ENOUGH_QUIET_DAYS = 30, 365
NEIGHBOURS = 50  # Records of the same code, part or symptom that are read on each side of a fix.
GONE_AFTER_DAYS = 365  # A machine with no record for this long may have left the plant.

_PLANNED = re.compile(
    r"\b(?:p?pm|planned|sched\w*|routine|preventa?t?ive|annual|monthly|weekly|service|inspection)\b",
    re.IGNORECASE,
)
_TROUBLE = re.compile(r"\b(?:fault|alarm|error|problem|breakdown)", re.IGNORECASE)
_REPAIR = re.compile(r"\b(?:repl\w*|repair\w*|renew\w*|chang\w+|c/o|reseal\w*|refit\w*)\b", re.I)


@dataclass(frozen=True)
class Fix:
    entry: HistoryEntry
    days: int  # Until the fault came back, or else until the records end.
    came_back: HistoryEntry | None
    earlier: int  # Days on which the machine had this fault before, among its neighbours.
    held: bool = False


def is_fault(entry: HistoryEntry) -> bool:
    is_told = entry.symptom or _TROUBLE.search(entry.problem)
    return bool(entry.error_code or entry.fault_id or is_told)


def is_planned(entry: HistoryEntry) -> bool:
    is_a_call = entry.error_code or entry.fault_id or entry.symptom
    return not is_a_call and bool(_PLANNED.search(entry.problem))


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
    series: dict[Hashable, list[tuple[date, HistoryEntry]]] = defaultdict(list)
    last_heard = {}
    for entry in everything:
        if entry.day:
            last_heard[entry.machine_id] = entry.day
            if not is_planned(entry):
                about = entry.kind if entry.error_code else entry.part or entry.symptom
                series[entry.machine_id, about].append((entry.day, entry))
    for dated in series.values():
        heard = last_heard[dated[0][1].machine_id]
        until = heard if (end - heard).days > GONE_AFTER_DAYS else end
        for at, (_, entry) in enumerate(dated):
            if is_fault(entry) and fix_of(entry) and (fix := _judged(dated, at, until)):
                yield fix


def _judged(dated: list[tuple[date, HistoryEntry]], at: int, until: date) -> Fix | None:
    """None where what followed may or may not have been the same fault, or came years later."""
    day, entry = dated[at]
    around = dated[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS]
    same = [(when, each) for when, each in around if _is_the_same(entry, each)]
    earlier = sorted({when for when, _ in same if when < day})
    for when, again in same:
        if when > day:
            days = (when - day).days
            return Fix(entry, days, again, len(earlier)) if days <= ENOUGH_QUIET_DAYS else None
    is_in_doubt = at + NEIGHBOURS < len(dated) or any(
        when > day and _may_be_the_same(entry, each) for when, each in around
    )
    if is_in_doubt or not is_advisable(fix_of(entry)):
        return None
    longest = max(((b - a).days for a, b in pairwise([*earlier, day])), default=0)
    quiet, needed = (until - day).days, min(max(longest, LEAST_QUIET_DAYS), ENOUGH_QUIET_DAYS)
    return Fix(entry, quiet, None, len(earlier), held=quiet >= needed)


def _may_be_the_same(one: HistoryEntry, other: HistoryEntry) -> bool:
    shared = things_named(one.problem) & things_named(other.problem)
    return bool(shared) and other.symptom in ("", one.symptom)


def _is_the_same(one: HistoryEntry, other: HistoryEntry) -> bool:
    if one.error_code:
        return True
    ours, theirs = things_named(one.problem), things_named(other.problem)
    sides = (concepts(one.problem) ^ concepts(other.problem)) & concepts("left right front rear")
    return one.symptom == other.symptom and (ours <= theirs or theirs <= ours) and len(sides) < 2
