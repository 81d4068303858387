"""A text as clauses, each with the words and values that it ties together."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agents.verifier import quantities, vocabulary
from agents.verifier.quantities import Quantity

_BREAK = re.compile(
    r"[,;] | ?\| ?| (?=(?:and|but|while|whereas|because|if|when|so|then) (?![-−]?\d))", re.I
)
_CODE = re.compile(r"(?<![^\W_])(?:([A-Z]{1,6})-|([A-Za-z]{1,12})_?)(\d{1,10})(?!\d)")


@dataclass(frozen=True, slots=True)
class Code:
    """A fault code or a part's designation: letters, then a number."""

    letters: str
    number: int
    written: str

    def equals(self, other: "Code") -> bool:
        return (self.letters, self.number) == (other.letters, other.number)


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    sentence: str
    terms: frozenset[str]  # Without its quantities.
    sentence_terms: frozenset[str]
    quantities: tuple[Quantity, ...]
    codes: tuple[Code, ...]


def read(sentences: Iterable[str]) -> list[Clause]:
    clauses = []
    for sentence in sentences:
        parts = [(text, quantities.find(text)) for text in _BREAK.split(sentence)]
        terms = [_terms(text, found) for text, found in parts]
        everything = frozenset().union(*terms)
        clauses += [
            Clause(text, sentence, own, everything, tuple(found), _codes(text))
            for (text, found), own in zip(parts, terms, strict=True)
        ]
    return clauses


def _codes(text: str) -> tuple[Code, ...]:
    return tuple(
        Code((found[1] or found[2]).lower(), int(found[3]), found[0])
        for found in _CODE.finditer(text)
    )


def _terms(text: str, found: list[Quantity]) -> frozenset[str]:
    for quantity in reversed(found):
        if quantity.unit:
            text = f"{text[: quantity.start]} {text[quantity.end :]}"
    spelled_alike = _CODE.sub(lambda code: f" {code[1] or code[2]}{int(code[3])} ", text)
    return frozenset(vocabulary.terms(spelled_alike))
