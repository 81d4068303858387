"""Wording what the history shows of a subject's faults and fixes."""

from collections.abc import Iterable, Iterator
from itertools import islice

from django.db.models import Max

from agents.verifier.moments import Moment
from analyses.inquiry import Inquiry
from analyses.profile import faults
from analyses.profile.fixes import Fix, judged
from analyses.result import Point, Section
from analyses.sources import records
from analyses.sources.records import Snapshots, counted
from analyses.sources.subjects import Subject
from knowledge.models import HistoryEntry

MOST_POINTS = 8  # In a section.


def listed(title: str, points: Iterable[Point]) -> Section:
    return Section(title=title, points=tuple(islice(points, MOST_POINTS)))


def repeats(entries: list[HistoryEntry], snapshots: Snapshots) -> Iterator[Section]:
    def point(same: list[HistoryEntry]) -> Point:
        gap = faults.usual_gap(same)
        pace = "" if gap is None else f", typically {counted(gap, 'day')} apart"
        name, times = records.name_of_trouble(same), counted(len(same), "time")
        text = f"{name}: {times} {records.span(same)}{pace}."
        return Point(text=text, supporting=(snapshots.listing(same),))

    jobs = (it for it in entries if not (faults.is_fault(it) or it.is_planned))
    yield listed("Recurring faults", map(point, faults.repeated(filter(faults.is_fault, entries))))
    yield listed("Other repeated work", map(point, faults.repeated(jobs)))


def fixes(
    inquiry: Inquiry, subject: Subject, entries: list[HistoryEntry], snapshots: Snapshots
) -> Iterator[Section]:
    def point(fix: Fix) -> Point:
        entry, days = fix.entry, counted(fix.days, "day")
        outcome = f"No repeat in {days}."
        if again := fix.came_back:
            told = "" if again.wording == entry.wording else f", as “{records.problem(again)}”"
            outcome = f"It came back after {days}{told}."
        before = " It was not the first time." if fix.earlier else ""
        remedy = f" Fix: {records.short(entry.fix)}." if entry.fix else ""
        return Point(
            label=label(subject, entry),
            text=f"{records.problem(entry)}.{remedy} {outcome}{before}",
            supporting=tuple(snapshots.entry(it) for it in (entry, fix.came_back) if it),
        )

    if not (end := inquiry.history.aggregate(last=Max("day"))["last"]):
        return
    # The record of a fault's return need not name the part that was fitted the time before.
    whole = inquiry.history.filter(machine__in={entry.machine_id for entry in entries})
    ours = set(entries)
    everything = records.oldest_first(whole) if subject.thing else entries
    found = [fix for fix in judged(everything, end) if fix.entry in ours]
    found.sort(key=lambda fix: (fix.earlier, fix.entry.day), reverse=True)
    failed = {records.trouble(it.entry): it for it in reversed(found) if it.came_back}
    failed_first = sorted((it for it in found if it.came_back), key=lambda it: it.days)
    if len(failed_first) > MOST_POINTS:  # Then the latest of each fault says more.
        failed_first = sorted(failed.values(), key=lambda fix: -fix.earlier)
    too_early = (fix for fix in found if not (fix.held or fix.came_back))
    yield listed("Fixes that held", map(point, (fix for fix in found if fix.held)))
    yield listed("Fixes that did not hold", map(point, failed_first))
    yield listed("Fixes too recent to judge", map(point, too_early))


def label(subject: Subject, entry: HistoryEntry) -> str:
    day = str(Moment.of(entry.day)) if entry.day else "Undated"
    return day if subject.machine else f"{day}, {entry.machine}"
