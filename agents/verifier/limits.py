"""Finding documents that give different values for the same code's limit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.evidence import Evidence, Source
from agents.fault import Fault
from agents.report import Citation
from agents.verifier import quantities, scope, vocabulary
from agents.verifier.quantities import Quantity
from agents.verifier.sentences import under_headers
from knowledge import codes
from knowledge.injection import addresses_an_ai
from knowledge.passages.splitting import sentences

_CLAUSE_END = re.compile(r"[,;] | \| | (?:and|but|while) (?!\d)")
_ROLES = {  # The first that a clause names is its role.
    "reset": r"reset\w*|clear\w*|resum\w+|restart\w*|cool(?:s|ed)?|wait\w*|recover\w*",
    "warning": r"warn\w*|pre-?alarm|advisory|caution",
    "normal": r"normal\w*|nominal\w*|typical\w*|usual\w*|set ?point|target|rated|measured",
    "action": r"check|replace|clean|adjust|inspect|keep|tighten|verify|confirm",
    "trip": r"trip\w*|limit|threshold|cut-?(?:out|off)|shut\w*|stop\w*|alarms?|trigger\w*|raised"
    r"|exceed\w*|above|over|below|under|(?:more|less|higher|lower|greater|longer) than|reach\w*"
    r"|max\w*|min(?:imum)?",
}
_UPPER = re.compile(r"\b(?:exceed\w*|above|over|max\w*|high\w*|upper|(?:more|greater) than)\b")
_LOWER = re.compile(r"\b(?:below|under|minimum|low|lower|less than)\b")
_CHANGE = re.compile(r"\b(?:rais|lower|chang|increas|reduc|decreas|revis|updat|correct|mov)\w+")
_FORMER = re.compile(
    r"\b(?:previous\w*|former\w*|original\w*|old|earlier|instead of|rather than|no longer|not"
    r"|replac(?:es|ing)|supersed\w+|used to be|\(was|(?:up|down) from)\b"
    r"(?: (?:the|limit|value|threshold|of|at|was|is))* $|\(was $"
)
_SUPPOSED = re.compile(r"\b(?:for (?:example|instance)|suppose|assum\w+|if you)\b", re.IGNORECASE)
_SUBJECTS = vocabulary.terms("oil water coolant air ambient barrel") | {*vocabulary.PARTS.values()}


@dataclass(frozen=True)
class _Limit:
    value: Quantity
    role: str
    side: str  # "upper", "lower", or empty when the text does not say.
    subjects: frozenset[str]
    citation: Citation

    def is_comparable(self, other: "_Limit") -> bool:
        return (
            (self.value.dimension, self.role) == (other.value.dimension, other.role)
            and {self.side, other.side} != {"upper", "lower"}
            and (self.subjects <= other.subjects or other.subjects <= self.subjects)
        )

    def agrees(self, other: "_Limit") -> bool:
        return self.value.equals(other.value) or other.value.equals(self.value)


def contradictions(
    fault: Fault, passage: Evidence, evidence: Sequence[Evidence]
) -> list[tuple[Citation, Citation]]:
    """Pairs of quotes, the passage's then another document's, that disagree on a limit."""
    wanted = [fault.error_code] if fault.error_code else list(passage.codes)
    ours = list(_limits(passage, wanted))
    if not ours:
        return []
    pairs = []
    for other in evidence:
        same_document = (other.document_id, other.document) == (
            passage.document_id,
            passage.document,
        )
        if same_document or other.injected or scope.wrong_machine(fault, other):
            continue
        found = list(_disagreements(ours, list(_limits(other, wanted))))
        if found and not addresses_an_ai(other.text):
            pairs += found
    return list(dict.fromkeys(pairs))


def _disagreements(ours: list[_Limit], theirs: list[_Limit]) -> Iterator[tuple[Citation, Citation]]:
    """A value that either side does not share, where the other has one of its own instead."""
    for mine in ours:
        rivals = [limit for limit in theirs if mine.is_comparable(limit)]
        if not any(map(mine.agrees, rivals)):
            for rival in rivals:
                if not any(rival.agrees(limit) for limit in ours if rival.is_comparable(limit)):
                    yield mine.citation, rival.citation


def _limits(evidence: Evidence, wanted: list[str]) -> Iterator[_Limit]:
    """The limits that a document's passage gives for the wanted codes."""
    if evidence.source is not Source.MANUAL:
        return
    topic = [*evidence.codes] or codes.mentioned(evidence.heading) or _named(evidence.text)[:1]
    rows = dict(
        zip(evidence.text.splitlines(), under_headers(evidence.text).splitlines(), strict=False)
    )
    for sentence in sentences(evidence.text):
        if not evidence.codes:
            topic = _named(sentence) or topic  # A bulletin moves from one code to the next.
        about = _named(sentence) or topic
        relevant = any(codes.same_code(code, written) for code in wanted for written in about)
        if relevant and not _SUPPOSED.search(sentence):
            citation = Citation(evidence_id=evidence.id, quote=sentence)
            yield from _limits_in(rows.get(sentence, sentence), citation)


def _named(text: str) -> list[str]:
    return codes.mentioned(text) + re.findall(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b", text)


def _limits_in(sentence: str, citation: Citation) -> Iterator[_Limit]:
    changed = _CHANGE.search(sentence.lower())
    role = ""
    for clause in _CLAUSE_END.split(" ".join(sentence.split())):
        lowered = clause.lower()
        role = _role(lowered) or role
        for value in quantities.find(clause):
            before = lowered[max(value.start - 60, 0) : value.start]
            outdated = _FORMER.search(before) or (changed and before.endswith(("from ", "by ")))
            if value.unit and role in ("trip", "warning") and not outdated:
                subjects = vocabulary.terms(clause) & _SUBJECTS
                yield _Limit(value, role, _side(lowered), frozenset(subjects), citation)


def _role(clause: str) -> str:
    return next((role for role, cue in _ROLES.items() if re.search(rf"\b(?:{cue})\b", clause)), "")


def _side(clause: str) -> str:
    upper, lower = bool(_UPPER.search(clause)), bool(_LOWER.search(clause))
    if upper == lower or (vocabulary.negations(clause) and "exceed" not in clause):
        return ""
    return "upper" if upper else "lower"
