"""Telling a claim that the evidence contradicts from one that it merely does not make."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from agents.verifier import clauses, entailment, facts, quantities, vocabulary
from agents.verifier.clauses import Clause
from agents.verifier.closeness import closest
from agents.verifier.support import (
    FACTS_CHARS,
    check_claim,
    clauses_of,
    sentences_of,
    too_much_to_check,
)

CLEARLY = 0.7  # One of several tries may pass the usual bar by chance.
_CORRECTIONS_TRIED = 3
_SENTENCES_WEIGHED = 3
_WORD = re.compile(r"[^\W\d_]+")
_NOT = re.compile(r" (?:not|never)\b|(?<!ca)(?<!wo)n['’]t\b|(?<=\bcan)not\b", re.IGNORECASE)
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|can|may|must|should|will)\b")

Correction = tuple[str, str]  # The claim as corrected, and the sentence that corrects it.


def rebuttal(claim: str, evidence: Sequence[str]) -> str | None:
    """The sentence that says otherwise, for a claim that the evidence does not support.

    It says the opposite in the same words, or supports the claim once one value, one negation or
    one word with an opposite is changed.
    """
    if too_much_to_check(claim):
        return None
    given = clauses.read(closest(claim, sentences_of(evidence), FACTS_CHARS))
    for clause in clauses_of(claim):
        sentence = facts.opposite(clause, given)
        if sentence and entailment.log_odds(sentence, claim) < 0:
            return sentence
    likest = _likest(claim, given)
    corrections = chain(_other_values(claim, likest), _other_senses(claim, likest))
    possible = (it for it in corrections if not any(facts.mistakes(clauses.read(it[:1]), given)))
    for corrected, sentence in islice(possible, _CORRECTIONS_TRIED):
        if check_claim(corrected, evidence).score >= CLEARLY:
            return sentence
    return None


def _likest(claim: str, given: Sequence[Clause]) -> list[Clause]:
    terms = vocabulary.terms(claim)
    likeness = {each: (len(each.sentence_terms & terms), len(each.terms & terms)) for each in given}
    alike = [each for each in given if likeness[each][0]]
    return sorted(alike, key=likeness.__getitem__, reverse=True)


def _other_values(claim: str, given: Sequence[Clause]) -> Iterator[Correction]:
    claimed = quantities.find(claim)
    for source in given:
        for found in source.quantities:
            for wrong in (each for each in claimed if facts.competes(each, found)):
                yield claim[: wrong.start] + found.written + claim[wrong.end :], source.sentence


def _other_senses(claim: str, given: Sequence[Clause]) -> Iterator[Correction]:
    for sentence in islice(dict.fromkeys(each.sentence for each in given), _SENTENCES_WEIGHED):
        if _NOT.search(claim) and not vocabulary.negations(sentence):
            yield _NOT.sub("", claim, count=1), sentence
        elif _NOT.search(sentence) and _AUXILIARY.search(claim) and not vocabulary.negations(claim):
            yield _AUXILIARY.sub(r"\g<0> not", claim, count=1), sentence
        theirs = {_pole(word): word.lower() for word in _WORD.findall(sentence)}
        for word in _WORD.finditer(claim):
            if (pole := _pole(word[0])) and (other := theirs.get((pole[0], 1 - pole[1]))):
                yield claim[: word.start()] + other + claim[word.end() :], sentence


def _pole(word: str) -> tuple[int, int] | None:
    return vocabulary.POLES.get(vocabulary.term(word.lower()))
