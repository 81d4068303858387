"""An inverted index that a btree can reach under row-level security, and BM25 over it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knowledge import codes
from knowledge.models import Passage
from knowledge.search.terms import terms

ENTRY = np.dtype([("passage", "<i8"), ("count", "<u2"), ("length", "<u2")])
NO_ENTRIES = np.empty(0, ENTRY)
CODE_MARK = "#"  # Starts the terms under which codes are filed; no word can.
FILED = 1000  # The count given to a passage's own codes, so that it outranks mere mentions.
K1, B = 1.2, 0.75

Entries = NDArray[np.void]


def invert(passages: Iterable[Passage]) -> tuple[dict[str, bytes], int]:
    """Each term's packed entries, and how many terms the passages hold in all."""
    entries = defaultdict(list)
    total = 0
    for passage in passages:
        found = terms(f"{passage.heading}\n{passage.text}")
        total += len(found)
        counts = Counter([*found, *_keys(codes.mentioned(passage.text))])
        for term, count in (counts | Counter(dict.fromkeys(_keys(passage.codes), FILED))).items():
            entries[term].append((passage.pk, count, len(found)))
    return {term: np.array(rows, ENTRY).tobytes() for term, rows in entries.items()}, total


def _keys(written: Iterable[str]) -> set[str]:
    return {CODE_MARK + key for code in written for key in codes.index_keys(code)}


@dataclass(frozen=True, slots=True)
class Postings:
    """The entries of a query's terms, within one scope."""

    entries: Mapping[str, Entries]
    holding: Mapping[str, int]  # How many of the scope's passages hold each term.
    passages: int
    average_length: float

    def idf(self, term: str) -> float:
        holding = self.holding.get(term, 0)
        return log(1 + (self.passages - holding + 0.5) / (holding + 0.5))

    def rarity(self, terms: Iterable[str]) -> dict[str, float]:
        return {term: self.idf(term) for term in terms}

    def holds(self, term: str, passages: Sequence[int]) -> NDArray[np.bool_]:
        return np.isin(passages, self.entries.get(term, NO_ENTRIES)["passage"])

    def among(self, passages: Sequence[int]) -> "Postings":
        """Cut down to these passages, so that what follows costs the same in any size of scope."""
        kept = {term: it[np.isin(it["passage"], passages)] for term, it in self.entries.items()}
        return replace(self, entries=kept)

    def best(self, weights: Mapping[str, float], count: int) -> list[int]:
        passages, scores = self._bm25(weights)
        if len(scores) > count:  # Only the best are worth sorting.
            leading = scores >= np.partition(scores, -count)[-count]
            passages, scores = passages[leading], scores[leading]
        return list(passages[np.argsort(-scores, kind="stable")[:count]].tolist())

    def scores(self, weights: Mapping[str, float], passages: Sequence[int]) -> list[float]:
        scored = dict(zip(*(it.tolist() for it in self._bm25(weights)), strict=True))
        return [scored.get(passage, 0) for passage in passages]

    def _bm25(self, weights: Mapping[str, float]) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """The passages that hold any of the weighted terms, and their scores."""
        found = [self.entries.get(term, NO_ENTRIES) for term in weights]
        rows = np.concatenate([NO_ENTRIES, *found])
        weight = np.repeat([*weights.values()], np.array([len(it) for it in found], int))
        damping = K1 * (1 - B + B * rows["length"] / self.average_length)
        passages, owner = np.unique(rows["passage"], return_inverse=True)
        return passages, np.bincount(owner, weight * rows["count"] / (rows["count"] + damping))
