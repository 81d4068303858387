"""Layers 2 and 3 together: does this evidence support this claim?"""

from collections.abc import Sequence

from agents.values import Value
from agents.verdict import Layer
from agents.verifier import clauses, facts, meaning, sentences

MAX_CLAIM_CHARS = 2_000
MAX_EVIDENCE_CHARS = 200_000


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
    if reason := _cannot_check(claim, evidence):
        return _refuted(reason)
    if sentences.is_whole_quote(claim, evidence):
        reasons = ("The claim quotes whole sentences of the evidence.",)
        return Support(supported=True, score=1, reasons=reasons, layer=Layer.FACTS)
    source = [each for text in evidence for each in sentences.split(sentences.under_headers(text))]
    if sentence := sentences.dropped_condition(claim, source):
        return _refuted(f"The claim leaves out a condition: “{sentence}”")
    given = clauses.read(source)
    if mistakes := list(facts.mistakes(clauses.read(sentences.split(claim)), given)):
        return _refuted(*dict.fromkeys(mistakes))
    return meaning.signals(facts.respelled(claim, given), source)


def _cannot_check(claim: str, evidence: Sequence[str]) -> str | None:
    if not any(letter.isalnum() for letter in claim):
        return "The claim is empty."
    if not any(text.strip() for text in evidence):
        return "There is no evidence."
    if len(claim) > MAX_CLAIM_CHARS:
        return f"The claim is longer than {MAX_CLAIM_CHARS:,} characters: split it."
    if sum(map(len, evidence)) > MAX_EVIDENCE_CHARS:
        return f"The evidence is longer than {MAX_EVIDENCE_CHARS:,} characters: cite less of it."
    return None


def _refuted(*reasons: str) -> Support:
    return Support(supported=False, score=0, reasons=reasons, layer=Layer.FACTS)
