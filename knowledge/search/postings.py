"""An inverted index that a btree can reach under row-level security, and BM25 over it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from knowledge import codes
from knowledge.models import Passage
from knowledge.search.terms import terms

ENTRY = np.dtype([("passage", "<i8"), ("count", "<u2"), ("length", "<u2")])
CODE_MARK = "#"  # Starts the terms under which codes are filed; no word can.
K1, B = 1.2, 0.75

Entries = NDArray[np.void]


def invert(passages: Iterable[Passage]) -> tuple[dict[str, bytes], int]:
    """Each term's packed entries, and how many terms the passages hold in all."""
    entries = defaultdict(list)
    total = 0
    for passage in passages:
        found = terms(f"{passage.heading}\n{passage.text}")
        total += len(found)
        named = [*passage.codes, *codes.mentioned(passage.text)]
        keys = {CODE_MARK + key for code in named for key in codes.index_keys(code)}
        for term, count in Counter([*found, *keys]).items():
            entries[term].append((passage.pk, count, len(found)))
    return {term: np.array(rows, ENTRY).tobytes() for term, rows in entries.items()}, total


@dataclass(frozen=True, slots=True)
class Postings:
    """The entries of a query's terms, within one scope."""

    entries: Mapping[str, Entries]
    passages: int
    average_length: float

    def idf(self, term: str) -> float:
        holding = len(self.entries.get(term, ()))
        return log(1 + (self.passages - holding + 0.5) / (holding + 0.5))

    def rarity(self, terms: Iterable[str]) -> dict[str, float]:
        return {term: self.idf(term) for term in terms}

    def holds(self, term: str, passages: Sequence[int]) -> NDArray[np.bool_]:
        return np.isin(passages, self.entries[term]["passage"] if term in self.entries else [])

    def bm25(self, weights: Mapping[str, float]) -> dict[int, float]:
        """Each passage's score, for terms weighted by their rarity."""
        found = [(self.entries[term], it) for term, it in weights.items() if term in self.entries]
        if not found:
            return {}
        rows = np.concatenate([entries for entries, _ in found])
        weight = np.repeat([it for _, it in found], [len(entries) for entries, _ in found])
        damping = K1 * (1 - B + B * rows["length"] / self.average_length)
        passages, owner = np.unique(rows["passage"], return_inverse=True)
        scores = np.bincount(owner, weight * rows["count"] / (rows["count"] + damping))
        return dict(zip(passages.tolist(), scores.tolist(), strict=True))
