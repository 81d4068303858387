"""Which of a library's records are about this fault, when it holds those of many."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q

from agents.evidence import Bearing
from agents.fault import Fault
from agents.tools.likeness import topics
from agents.tools.moments import names_the_day
from knowledge.models import Document, Machine, Signal
from knowledge.readers.signals.values import MEASURED
from knowledge.timeline import Span, Timeline

SAME_EPISODE = timedelta(days=3)
STALE_AFTER = timedelta(days=7)


class Bearings:
    def __init__(self, timeline: Timeline, fault: Fault, machine: Machine) -> None:
        self.fault = fault
        attached = Document.objects.filter(machines=machine.pk) if machine.pk else []
        named = timeline.signals.filter(_naming(fault.machine) | Q(document__in=attached))
        marks = [it for it in timeline.dated(named) if not self._is_stale(it)]
        self._named = {it.document_id for it in marks if it.kind in MEASURED}
        self._episodes = _merged([Span(it.at, it.until) for it in marks if it.at and it.until])
        self._has_its_own = bool(self._named) or any(map(self._is_near, timeline.measured))

    def of(self, signal: Signal) -> Bearing:
        if self._is_stale(signal):
            return Bearing.STALE
        if signal.document_id in self._named:
            return Bearing.NAMED
        if not (signal.at and signal.until and self._has_its_own):
            return Bearing.UNKNOWN
        if self._is_near(Span(signal.at, signal.until)):
            return Bearing.NAMED
        return Bearing.UNKNOWN if is_current(self.fault, signal.until) else Bearing.ELSEWHERE

    def _is_stale(self, signal: Signal) -> bool:
        """Old records that were only just uploaded, or whose day is named, are meant."""
        last = max(filter(None, [signal.until, signal.document.created_at]))
        is_meant = signal.at and names_the_day(self.fault.description, signal.at, SAME_EPISODE)
        return self.fault.day - last.date() > STALE_AFTER and not is_meant

    def _is_near(self, span: Span) -> bool:
        return any(span.distance(it) <= SAME_EPISODE for it in self._episodes)


def is_current(fault: Fault, until: datetime | None) -> bool:
    """Whether it was going on about when the fault was filed."""
    return until is not None and abs((fault.day - until.date()).days) <= 1


def _naming(machine: str) -> Q:
    """A record has the whole name, or a file's name has a word of it."""
    words = re.findall(r"[^\W_]+", machine)
    telling = [word for word in words if word.isalpha() and topics(word)]
    edge = "(^|$|[^[:alnum:]])"
    found = Q(text__iregex=edge + "[ _.-]?".join(words) + edge) if words else Q(pk=None)
    if telling:
        found |= Q(document__name__iregex=f"{edge}({'|'.join(telling)}){edge}")
    return found


def _merged(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda it: it.first):
        if merged and span.distance(merged[-1]) <= SAME_EPISODE:
            merged[-1] = Span(merged[-1].first, max(merged[-1].last, span.last))
        else:
            merged.append(span)
    return merged
