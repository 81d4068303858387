"""Layers 2 and 3 together: does this evidence support this claim?"""

from collections.abc import Sequence
from functools import lru_cache

from django.conf import settings

from agents.values import Value
from agents.verdict import Layer
from agents.verifier import clauses, facts, meaning, quoting, rows, sentences
from agents.verifier.closeness import closest
from knowledge.passages.splitting import pieces

# Every value in the claim meets every value in the evidence, so both are bounded.
_MAX_VALUES = 40
FACTS_CHARS = 5_000
_SENTENCE_CHARS = 1_000


class Support(Value):
    supported: bool
    score: float  # From 0 to 1; a claim is supported from 0.5.
    reasons: tuple[str, ...]
    layer: Layer  # The one that decided.


def check_claim(claim: str, evidence: Sequence[str]) -> Support:
    found = examine(claim, evidence)
    if isinstance(found, Support):
        return found
    score = meaning.probability(found, meaning.fitted_weights())
    supported = score >= meaning.THRESHOLD
    reason = f"The evidence {'says' if supported else 'does not say'} what the claim says."
    return Support(supported=supported, score=score, reasons=(reason,), layer=Layer.MEANING)


def examine(claim: str, evidence: Sequence[str]) -> Support | meaning.Signals:
    """The answer where the facts settle it; otherwise the signals that are left to weigh."""
    if reason := _cannot_read(claim, evidence):
        return _refuted(reason)
    if quoting.is_whole_quote(claim, evidence):
        reasons = ("The claim quotes whole sentences of the evidence.",)
        return Support(supported=True, score=1, reasons=reasons, layer=Layer.FACTS)
    if reason := too_much_to_check(claim):
        return _refuted(reason)
    source = closest(claim, sentences_of(evidence), FACTS_CHARS)
    if sentence := quoting.dropped_condition(claim, source):
        return _refuted(f"The claim leaves out a condition: “{sentence}”")
    given = clauses.read(source)
    if mistakes := list(facts.mistakes(clauses_of(claim), given)):
        return _refuted(*dict.fromkeys(mistakes))
    return meaning.signals(facts.respelled(claim, given), source)


def too_much_to_check(claim: str) -> str | None:
    """The limit that the claim is over, if any."""
    if len(claim) > settings.MAX_CLAIM_CHARS:
        return f"The claim is over {settings.MAX_CLAIM_CHARS:,} characters: split it."
    if sum(len(each.quantities) + len(each.codes) for each in clauses_of(claim)) > _MAX_VALUES:
        return f"The claim holds over {_MAX_VALUES} numbers and codes: split it."
    return None


@lru_cache(maxsize=32)  # A claim is held against several sources in turn.
def clauses_of(claim: str) -> tuple[clauses.Clause, ...]:
    return tuple(clauses.read(sentences.split(claim)))


def _cannot_read(claim: str, evidence: Sequence[str]) -> str | None:
    if not any(letter.isalnum() for letter in claim):
        return "The claim is empty."
    if not any(letter.isalnum() for text in evidence for letter in text):
        return "There is no evidence."
    if sum(map(len, evidence)) > settings.MAX_EVIDENCE_CHARS:
        return f"The evidence is over {settings.MAX_EVIDENCE_CHARS:,} characters: cite less of it."
    return None


def sentences_of(evidence: Sequence[str]) -> list[str]:
    return [
        piece
        for text in evidence
        for sentence in sentences.split(rows.under_headers(text))
        for piece in pieces(sentence, _SENTENCE_CHARS)
    ]


def _refuted(*reasons: str) -> Support:
    return Support(supported=False, score=0, reasons=reasons, layer=Layer.FACTS)
