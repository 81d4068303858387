"""Putting a profile together, section by section."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from django.db.models import Max

from agents.verifier.moments import Moment
from analyses import records
from analyses.inquiry import Inquiry
from analyses.mentions import Mention, mentions
from analyses.names import Register
from analyses.profile import aliases, faults
from analyses.profile.faults import Fix
from analyses.records import Exhibits, counted
from analyses.result import Point, Result, Section, Style
from analyses.subjects import Subject
from knowledge.models import HistoryEntry, Machine

MOST_POINTS = 8  # In a section.
MOST_DOCUMENTS = 12
FROM_EACH_DOCUMENT = 3
LATEST_RECORDS = 3


def profile(inquiry: Inquiry) -> Result:
    register, exhibits = Register.load(), Exhibits()
    subject = Subject.of(inquiry, register)
    name = subject.name
    naming, remarks = mentions(inquiry, subject, register)
    known = [
        *aliases.on_file(subject.machine, subject.thing, exhibits),
        *aliases.declared(name, naming),
    ]
    said = naming
    if others := [alias.name for alias in known if not name.regex.fullmatch(alias.name)]:
        subject = replace(subject, name=name.also(others))
        said, remarks = mentions(inquiry, subject, register)
    entries = records.oldest_first(subject.entries(inquiry))
    known += aliases.spelled(name, naming, entries, exhibits)
    documents = len({each.witness.source for each in said})
    if documents > MOST_DOCUMENTS:
        remarks.append(f"The {MOST_DOCUMENTS} documents that name it most often are quoted.")
    sections = [
        _section("In brief", _in_brief(subject, entries, exhibits)),
        _section("Other names", _names(known)),
        *_repeats(entries, exhibits),
        *_fixes(inquiry, subject, entries, exhibits),
        Section(title="What documents say", points=tuple(_quotes(said)), style=Style.QUOTED),
        _section("Latest records", _latest(subject, entries, exhibits)),
    ]
    sources = f"{counted(documents, 'document')} and {counted(len(entries), 'record')}"
    return Result.of(
        sections,
        [*exhibits.evidence, *(each.witness.evidence for each in (*naming, *said))],
        f"{sources} tell of {subject.title}."
        if said or entries
        else f"Nothing found: no document or record names {subject.title}.",
        remarks,
    )


def _section(title: str, points: Iterable[Point]) -> Section:
    return Section(title=title, points=tuple(islice(points, MOST_POINTS)))


def _in_brief(subject: Subject, entries: list[HistoryEntry], exhibits: Exhibits) -> Iterator[Point]:
    if subject.machine and not subject.thing and (details := _registered(subject.machine)):
        yield Point(text=details, supporting=(exhibits.note("Machine register", details),))
    if not entries:
        return
    text = f"{counted(len(entries), 'record')} {records.span(entries)}"
    if minutes := sum(entry.downtime_minutes or 0 for entry in entries):
        text += f", with {minutes / 60:,.1f} hours of recorded downtime"
    if not subject.machine:
        machines = Counter(entry.machine.name for entry in entries)
        most = ", ".join(f"{name} ({count})" for name, count in machines.most_common(5))
        text += f". On {counted(len(machines), 'machine')}: {most}"
    yield Point(text=f"{text}.", supporting=(exhibits.listing(entries),))


def _registered(machine: Machine) -> str:
    details = {
        "Kind": machine.category,
        "Model": machine.model,
        "Serial number": machine.serial,
        "Firmware": machine.firmware,
    }
    return " ".join(f"{label}: {value}." for label, value in details.items() if value)


def _names(known: list[aliases.Alias]) -> Iterator[Point]:
    first = {alias.name.casefold(): alias for alias in reversed(known)}
    for alias in dict.fromkeys(first[each.name.casefold()] for each in known):
        yield Point(label=alias.how, text=alias.name, supporting=(alias.citation,))


def _repeats(entries: list[HistoryEntry], exhibits: Exhibits) -> Iterator[Section]:
    def point(same: list[HistoryEntry]) -> Point:
        gap = faults.usual_gap(same)
        pace = "" if gap is None else f", typically {counted(gap, 'day')} apart"
        text = f"{records.usual_wording(same)}: {len(same):,} times {records.span(same)}{pace}."
        return Point(text=text, supporting=(exhibits.listing(same),))

    jobs = (it for it in entries if not (faults.is_fault(it) or faults.is_planned(it)))
    yield _section(
        "Recurring faults", map(point, faults.repeated(filter(faults.is_fault, entries)))
    )
    yield _section("Other repeated work", map(point, faults.repeated(jobs)))


def _fixes(
    inquiry: Inquiry, subject: Subject, entries: list[HistoryEntry], exhibits: Exhibits
) -> Iterator[Section]:
    def point(fix: Fix) -> Point:
        entry, days = fix.entry, counted(fix.days, "day")
        outcome = f"It came back after {days}." if fix.came_back else f"No repeat in {days}."
        before = f" It had happened {counted(fix.earlier, 'time')} before." if fix.earlier else ""
        remedy = f" Fix: {records.short(entry.fix)}." if entry.fix else ""
        return Point(
            label=_label(subject, entry),
            text=f"{records.problem(entry)}.{remedy} {outcome}{before}",
            supporting=tuple(exhibits.entry(it) for it in (entry, fix.came_back) if it),
        )

    if not (end := inquiry.history.aggregate(last=Max("day"))["last"]):
        return
    # The record of a fault's return need not name the part that was fitted the time before.
    whole = inquiry.history.filter(machine__in={entry.machine_id for entry in entries})
    ours = set(entries)
    everything = records.oldest_first(whole) if subject.thing else entries
    found = [fix for fix in faults.fixes(everything, end) if fix.entry in ours]
    found.sort(key=lambda fix: (fix.earlier, fix.entry.day), reverse=True)
    failed = {records.trouble(it.entry): it for it in reversed(found) if it.came_back}
    failed_first = sorted((it for it in found if it.came_back), key=lambda it: it.days)
    if len(failed_first) > MOST_POINTS:  # Then the latest of each fault says more.
        failed_first = sorted(failed.values(), key=lambda fix: -fix.earlier)
    too_early = (fix for fix in found if not (fix.held or fix.came_back))
    yield _section("Fixes that held", map(point, (fix for fix in found if fix.held)))
    yield _section("Fixes that did not hold", map(point, failed_first))
    yield _section("Fixes too recent to judge", map(point, too_early))


def _quotes(said: Sequence[Mention]) -> Iterator[Point]:
    documents = defaultdict(list)
    for mention in said:
        documents[mention.witness.source].append(mention)
    for own in sorted(documents.values(), key=len, reverse=True)[:MOST_DOCUMENTS]:
        telling = sorted(own, key=lambda it: (not it.is_headed, not it.by_name))
        for mention in telling[:FROM_EACH_DOCUMENT]:
            yield Point(text=mention.text, supporting=(mention.citation,), mark=mention.mark)


def _latest(subject: Subject, entries: list[HistoryEntry], exhibits: Exhibits) -> Iterator[Point]:
    for entry in [each for each in reversed(entries) if each.day][:LATEST_RECORDS]:
        text = f"{records.problem(entry)}.{records.outcome(entry)}"
        yield Point(label=_label(subject, entry), text=text, supporting=(exhibits.entry(entry),))


def _label(subject: Subject, entry: HistoryEntry) -> str:
    day = str(Moment.of(entry.day)) if entry.day else "Undated"
    return day if subject.machine else f"{day}, {entry.machine}"
