"""Whether a value is the one asked for, since a ranking model takes any near one for it."""

import re
from enum import Flag, auto
from itertools import pairwise

from agents.verifier import vocabulary
from knowledge.history.wording import concepts

_WORD = re.compile(r"[^\W\d_]+|\S")
_INFLECTED = re.compile(r"\w+(?:[^s]s|[^e]ed|ly)")
_DETERMINING = concepts(
    """no much many high low full total actual correct right proper exact same absolute working
    operating running tightening continuous need give take set keep use check measure adjust"""
)


class Role(Flag):
    UPPER = auto()
    LOWER = auto()
    NORMAL = auto()


_OVER = r"exceed\w*|above|over|(?:more|higher|greater|longer) than"
_UNDER = r"below|under|(?:less|lower|fewer|shorter) than"
_NEVER = r"(?:not|no|never)(?: \w+){0,3}?"
_CUES = {
    re.compile(rf"\b(?:{cue})\b", re.IGNORECASE): role
    for cue, role in {
        rf"max|maximum|highest|upper|at most|up to|{_NEVER} (?:{_OVER})": Role.UPPER,
        rf"(?<!\d )(?<![/\d])min|minimum|lowest|at least|{_NEVER} (?:{_UNDER})": Role.LOWER,
        r"normal(?:ly)?|typical(?:ly)?|usual(?:ly)?": Role.NORMAL,
    }.items()
}
_LIMIT = re.compile(r"\b(?:limit(?! switch)|threshold|trip|alarm)s?\b", re.IGNORECASE)

ROLE_TERMS = concepts("maximum minimum highest lowest upper least normal normally typical usual")


def role_in(text: str) -> Role:
    """Empty when it does not say. A limit that is not called upper or lower may be either."""
    role = Role(0)
    for cue, cued in _CUES.items():
        role |= cued if cue.search(text) else Role(0)
    if _LIMIT.search(text) and not role & ~Role.NORMAL:
        role |= Role.UPPER | Role.LOWER
    return role


def plays_another_role(question: str, answer: str) -> bool:
    """As a normal range does for a limit, or a minimum for a maximum."""
    asked, given = role_in(question), role_in(answer)
    return bool(asked and given) and not asked & given


def is_of_another_thing(question: str, answer: str, title: str, nouns: frozenset[str]) -> bool:
    """Whether one of the nouns is of another kind there: "inlet pressure" for "oil pressure"."""
    said = concepts(f"{title} {answer}")
    for kind, noun in _compounds(question, nouns):
        theirs = [other for other, named in _compounds(answer, noun) if named == noun]
        if not kind <= said and any(other.isdisjoint(concepts(question)) for other in theirs):
            return True
    return False


def _compounds(text: str, nouns: frozenset[str]) -> list[tuple[frozenset[str], frozenset[str]]]:
    """The terms of each word that stands before one of the nouns to say which, and the noun's."""
    return [
        (concepts(first), concepts(second))
        for first, second in pairwise(_WORD.findall(text.lower()))
        if concepts(second) & nouns
        and vocabulary.words(first)
        and concepts(first) - ROLE_TERMS - _DETERMINING
        and not _INFLECTED.fullmatch(first)
    ]
