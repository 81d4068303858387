"""Answering a question about the past from the maintenance history."""

import re

from agents.report import Tally
from agents.tools.history import entry_evidence
from agents.tools.repairs import is_advisable, says_something
from agents.verifier import defeats_a_safeguard
from analyses.ask.question import Question, Wants
from analyses.excerpts import excerpts_of
from analyses.gathering import Gatherer
from analyses.result import Point
from knowledge.history.wording import concepts

RECORDS_SHOWN = 3
RECORDS_READ = 60
RECORDS_COUNTED = 1000
EXPERIENCE = 0.4  # That what was done once is right, with no document behind it.
NO_DOCUMENT = "From a repair in the history. No document says so."
BYPASS = "This repair defeated a safety device. It is a record, and must not be repeated."

_PAST = re.compile(
    r"\b(?:did|was|were|ever|history|previously|work orders?|fixed|last time|how many times)\b"
    r"|^(?:when|how often|what)? ?ha(?:s|ve)\b",
    re.IGNORECASE,
)
_COUNTS = re.compile(r"^ha(?:s|ve)\b|\bhow (?:many|often)\b", re.IGNORECASE)
_ASKS_THE_FIX = re.compile(r"\b(?:fixed|fix|solved|cured|repaired|done|caused?)\b", re.IGNORECASE)
_RECALLING = concepts(
    """last latest first time times often recently previously ever history occur happened done
    solved cured repaired work order record seen raised come back anyone somebody date day"""
)


def is_about_the_past(question: Question) -> bool:
    return bool(_PAST.search(question.topic.text))


def recall(question: Question, gatherer: Gatherer) -> list[Point]:
    """The latest records with every word that was asked about, and their count if it is wanted."""
    topic, terms = question.topic, question.terms - _RECALLING
    if not (terms or topic.codes or topic.machine):
        return []
    entries = gatherer.entries(topic, terms)
    if incident := gatherer.inquiry.incident:
        entries = entries.exclude(fault_id=incident.pk)
    counts = bool(_COUNTS.search(topic.text))
    found = list(map(entry_evidence, entries[: RECORDS_COUNTED if counts else RECORDS_READ]))
    if _ASKS_THE_FIX.search(topic.text) and not counts:
        found = [
            it for it in found if says_something(f"{it.records[0].cause}. {it.records[0].fix}")
        ]
    excerpts = [excerpts_of(each)[0] for each in gatherer.keep(found[:RECORDS_SHOWN])]
    points = [
        Point(
            text=each.text,
            supporting=(each.citation,),
            note=BYPASS if defeats_a_safeguard(each.evidence.records[0].fix) else "",
        )
        for each in excerpts
    ]
    if not (counts and points):
        return points
    tally = Tally.of([each.records[0] for each in found]).sentence()
    note = f"Only the latest {RECORDS_COUNTED:,} were counted." * (len(found) == RECORDS_COUNTED)
    quotes = tuple(each.citation for each in excerpts)
    return [Point(text=tally, supporting=quotes, note=note), *points]


def from_experience(question: Question, gatherer: Gatherer) -> list[Point]:
    """What earlier repairs found or did, for a question that the documents leave open."""
    if not (question.terms or question.topic.codes):
        return []
    found = gatherer.keep(
        map(entry_evidence, gatherer.entries(question.topic, question.terms)[:RECORDS_READ])
    )
    fit = [
        excerpts_of(each)[0]
        for each in found
        if is_advisable((record := each.records[0]).fix)
        and (question.wants is not Wants.VALUE or _gives_the_value(question, record.fix))
    ]
    return [
        Point(text=each.text, supporting=(each.citation,), note=NO_DOCUMENT, confidence=EXPERIENCE)
        for each in fit[:RECORDS_SHOWN]
    ]


def _gives_the_value(question: Question, fix: str) -> bool:
    return any(value.unit for value in question.values_in(fix))
