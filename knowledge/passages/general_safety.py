"""The notices of a document's general safety sections, which govern all that follows them."""

import re
from collections import defaultdict

from knowledge.injection import addresses_an_ai
from knowledge.passages.sections import Section
from knowledge.readers.blocks import Kind
from knowledge.readers.notices import SIGNAL_WORDS

MAX_SHOWN = 3  # More would bury the steps.
MAX_KEPT = 500
MAX_RULE_CHARS = 500  # A longer paragraph without a signal word is an explanation.
RARE_SHARE = 0.1  # Of the notices.

_ISOLATION = re.compile(
    r"\b(?:isolat|lock(?:ed|ing)?[ -]?(?:\w+ )?(?:out|off)|padlock|tag[ -]?out|de-?energi[sz]"
    r"|disconnect|unplug|(?:switch|turn|shut|power)(?:ed)? off|prove dead|depressuri[sz]|discharg)",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"(?:^|[.,:!] |\b(?:always|must|must be) )(?:isolated?|(?:pad)?lock(?:ed)?|de-?energi[sz]ed?"
    r"|disconnect(?:ed)?|unplug|(?:switch|turn|shut)(?:ed)? off|depressuri[sz]ed?|never|do not"
    r"|wear)\b|\b(?:lethal|death|injur|electric(?:al)? shock|electrocut)",
    re.IGNORECASE,
)
# The key to the signal words: "DANGER: Indicates a hazard that ...".
_LEGEND = re.compile(
    r"(?:\w+:? )?(?:this (?:symbol|sign|word) )?(?:indicates|denotes|identifies|means)\b", re.I
)
# Words of any instruction, which say nothing of what it is about.
_EVERYDAY = """not no do never always must use check make sure keep see work machine equipment cause
    result risk can time set up out off over under replace remove danger warning caution"""


class GeneralSafety:
    def __init__(self) -> None:
        self._strength: dict[str, tuple[bool, int, int]] = {}
        self._strongest = ""
        self._with_term: defaultdict[str, list[str]] = defaultdict(list)

    def learn(self, section: Section) -> None:
        if not section.is_general_safety:
            return
        for notice in _notices(section):
            if notice not in self._strength and len(self._strength) < MAX_KEPT:
                self._strength[notice] = _strength(notice)
                for term in _terms(notice) - _terms(_EVERYDAY):
                    self._with_term[term].append(notice)
        self._strongest = max(self._strength, key=self._strength.__getitem__, default="")

    def governing(self, text: str) -> list[str]:
        """All of a few. Of many, the strongest and those that share rare words with the text."""
        if len(self._strength) <= MAX_SHOWN:
            return list(self._strength)
        rare = max(MAX_SHOWN, RARE_SHARE * len(self._strength))
        shared: defaultdict[str, float] = defaultdict(float)
        for term in sorted(_terms(text) & self._with_term.keys()):
            if len(notices := self._with_term[term]) <= rare:
                for notice in notices:
                    shared[notice] += 1 / len(notices)
        closest = sorted(shared, key=lambda it: (shared[it], self._strength[it]), reverse=True)
        return list(dict.fromkeys([self._strongest, *closest]))[:MAX_SHOWN]


def _notices(section: Section) -> list[str]:
    """Under such a heading, a rule needs no signal word."""
    marked = [notice for _, notice in section.own_notices]
    listed = {line.removeprefix("- ") for notice in marked for line in notice.splitlines()}
    rules, lead_in = [], ""
    for _, block in section.blocks:
        if block.kind is not Kind.ITEM:
            lead_in = f"{block.text}\n- " if block.text.endswith(":") else ""
        unmarked = block.kind in {Kind.PARAGRAPH, Kind.ITEM} and block.text not in listed
        if unmarked and not block.text.endswith(":") and _RULE.search(block.text):
            rule = lead_in + block.text  # The lead-in may reverse an item's sense.
            rules += [rule] if len(rule) <= MAX_RULE_CHARS else []
    # One injected line must not taint every passage of the document.
    return [it for it in (*marked, *rules) if not _LEGEND.match(it) and not addresses_an_ai(it)]


def _strength(notice: str) -> tuple[bool, int, int]:
    """Isolation comes first, then the graver signal word."""
    measures = len({found.lower() for found in _ISOLATION.findall(notice)})
    word = notice.partition(":")[0]
    mildness = SIGNAL_WORDS.index(word) if word in SIGNAL_WORDS else len(SIGNAL_WORDS)
    return bool(measures), -mildness, measures


def _terms(text: str) -> set[str]:
    from knowledge.search.terms import terms  # Search imports this package.

    return {term for term in terms(text) if not term.isdigit()}
