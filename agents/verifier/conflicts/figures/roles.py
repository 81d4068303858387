"""What a value is for: a trip level says nothing against a warning level, or a reading."""

import re
from dataclasses import replace

from agents.verifier import vocabulary
from agents.verifier.conflicts.figures.spans import Span

# The first cue that a clause holds gives the roles that its value can play.
_CUES = {
    r"reset\w*|clear(?:s|ed)?|resum\w+|restart\w*|recover\w*": "reset",
    r"warn\w*|pre-?alarm|advisory|alerts?": "warning",
    r"normal\w*|nominal\w*|typical\w*|usual\w*|default\w*": "normal",
    r"trip\w*|cuts?[- ]?(?:out|off)|shut\w*|stop(?:s|ped)": "trip",
    r"alarms?|trigger\w*|is raised": "alarm",
    r"limit(?:s|ed)?|threshold": "trip alarm rule threshold",
    r"max\w*|min(?:imum)?|at (?:least|most)|up to": "rule bound",
}
_CUE_ROLES = [(re.compile(rf"\b(?:{cue})\b"), roles.split()) for cue, roles in _CUES.items()]
_DEMAND = re.compile(
    r"\b(?:must|shall|should|keep|kept|stays?|remains?|maintain\w*|ensure|make sure|check|verify"
    r"|confirm|cool|wait|until|requires?|needs?)\b"
)
_OVER = r"exceed\w*|above|over|beyond|(?:more|greater|higher|longer|faster|hotter|thicker) than"
_UNDER = r"below|under|within|(?:less|lower|fewer|shorter|slower|closer|colder|thinner) than"
_COMPARED = re.compile(rf"\b(?:({_OVER})|{_UNDER})\b(?: \w+){{0,4}} $")
_UPPER = re.compile(r"\b(?:max\w*|at most|up to|upper|or (?:less|lower|below))\b")
_LOWER = re.compile(
    r"\b(?:minimum|min(?=\.? \D|\.?:)|at least|lower limit|or (?:more|higher|above))\b"
)
_LOW = re.compile(r"\b(?:low|falls?|drops?)\b")
_HIGH = re.compile(r"\b(?:high|rises?|limit(?:ed)?)\b")

TRIGGERS = frozenset({"trip", "alarm", "warning", "reset", "threshold"})


def roles_of(clause: str, rest: str, span: Span, *, coded: bool) -> frozenset[str]:
    """`rest` is what the sentence says outside its clauses with values."""
    demanded = _DEMAND.search(clause) or vocabulary.negations(clause)
    if cued := _cued(clause) or ([] if demanded else _cued(rest)):
        roles = cued
    elif _COMPARED.search(clause[: span.start]):
        roles = ["rule"] if demanded else ["threshold"]
    else:
        roles = ["rule", "normal"]
    # A code has one level, whether it is called an alarm, a limit or a maximum.
    if coded and {"alarm", "bound", "threshold"} & {*roles}:
        roles = [*roles, "trip"]
    return frozenset(roles)


def bounded(clause: str, span: Span, roles: frozenset[str]) -> Span:
    """The span opened to the side on which things are well."""
    if span.low is not span.high:
        return span
    if compared := _COMPARED.search(clause[: span.start]):
        is_demand = roles.isdisjoint(TRIGGERS) and not vocabulary.negations(clause)
        upper = bool(compared[1]) != is_demand
    elif _UPPER.search(clause) or _LOWER.search(clause):
        upper = not _LOWER.search(clause)
    elif roles & TRIGGERS and (_LOW.search(clause) or _HIGH.search(clause)):
        upper = not _LOW.search(clause)
    else:
        return span
    return replace(span, low=None) if upper else replace(span, high=None)


def _cued(text: str) -> list[str]:
    return next((roles for cue, roles in _CUE_ROLES if cue.search(text)), [])
