"""The time that a description or a query names."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from django.utils import timezone

from knowledge.exports.dates import Undecided
from knowledge.readers.signals import stamps

_HOUR = re.compile(r"(?i)(?<![\d:])(\d\d?)( ?[ap]m\b)")
_VERSION = re.compile(r"\b\d+\.\d+\.\d\d?\b")


def seconds_after(text: str, at: datetime) -> float | None:
    """How long after the time that the text names, if it names one.

    What it leaves out, be that the day or the zone, is taken to be whatever fits best.
    """
    clock, named = _named(text)
    if not (clock or named):
        return None
    gaps = []
    for local in (at, timezone.localtime(at)):
        zone = clock.tzinfo if clock and clock.tzinfo else local.tzinfo
        today = at.astimezone(zone).date()
        days = [*_days(named, today)] or [today + timedelta(n) for n in (-1, 0, 1)]
        gaps += [at - datetime.combine(day, clock or local.time(), zone) for day in days]
    return min(gaps, key=abs).total_seconds()


def names_the_day(text: str, at: datetime, within: timedelta) -> bool:
    return any(abs(day - at.date()) <= within for day in _days(_named(text)[1], at.date()))


@lru_cache(maxsize=32)
def _named(text: str) -> tuple[time | None, date | Undecided | None]:
    timed = stamps.find(_HOUR.sub(r"\1:00\2", text), within=len(text))
    dated = timed if timed and timed.day else stamps.find_day(_VERSION.sub("", text))
    return timed.clock if timed else None, dated.day if dated else None


def _days(named: date | Undecided | None, today: date) -> Iterator[date]:
    if isinstance(named, Undecided):
        yield from filter(None, map(named.read, ("dmy", "mdy")))
    elif named and named.year == stamps.STAND_IN.year:
        yield date(today.year, named.month, 1) + timedelta(named.day - 1)
    elif named:
        yield named
