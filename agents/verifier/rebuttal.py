"""Telling a claim that the evidence contradicts from one that it merely does not make."""

from collections.abc import Iterator, Sequence
from itertools import islice

from agents.verifier import clauses, facts, quantities, sentences, vocabulary
from agents.verifier.clauses import Clause
from agents.verifier.closeness import closest
from agents.verifier.support import FACTS_CHARS, check_claim, sentences_of

_CORRECTIONS_TRIED = 3


def rebuttal(claim: str, evidence: Sequence[str]) -> str | None:
    """The sentence that says otherwise, for a claim that the evidence does not support.

    It says the opposite, or has a value that would make the claim supported in place of its own.
    """
    given = clauses.read(closest(claim, sentences_of(evidence), FACTS_CHARS))
    for clause in clauses.read(sentences.split(claim)):
        if sentence := facts.opposite(clause, given):
            return sentence
    for corrected, sentence in islice(_corrections(claim, given), _CORRECTIONS_TRIED):
        if check_claim(corrected, evidence).supported:
            return sentence
    return None


def _corrections(claim: str, given: Sequence[Clause]) -> Iterator[tuple[str, str]]:
    """The claim with one value changed so that its facts hold, from the likest clause first."""
    terms = vocabulary.terms(claim)
    likeness = {each: (len(each.sentence_terms & terms), len(each.terms & terms)) for each in given}
    for source in sorted(given, key=likeness.__getitem__, reverse=True):
        for found in source.quantities:
            for claimed in quantities.find(claim):
                if not (facts.competes(claimed, found) and likeness[source][0]):
                    continue
                corrected = claim[: claimed.start] + found.written + claim[claimed.end :]
                if not any(facts.mistakes(clauses.read([corrected]), given)):
                    yield corrected, source.sentence
