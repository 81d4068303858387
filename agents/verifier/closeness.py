"""Choosing the sentences of the evidence that bear on a claim."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence

from agents.verifier import vocabulary

_MAX_SENTENCES = 60


def closest(claim: str, sentences: Sequence[str], room: int) -> list[str]:
    """About `room` characters that together cover most of the claim, in their own order."""
    claimed = vocabulary.terms(claim)
    shared = [vocabulary.terms(sentence) & claimed for sentence in sentences]
    counts = Counter(term for terms in shared for term in terms)
    worth = {term: math.log(1 + len(sentences) / count) for term, count in counts.items()}

    def gain(index: int) -> float:
        return math.fsum(worth[term] for term in shared[index])

    candidates = sorted(heapq.nlargest(_MAX_SENTENCES, range(len(sentences)), key=gain))
    chosen = []
    while candidates and room > 0:
        best = max(candidates, key=gain)
        candidates.remove(best)
        chosen.append(best)
        room -= len(sentences[best])
        for term in shared[best]:
            worth[term] /= 2  # What is already covered matters less.
    return [sentences[index] for index in sorted(chosen)]
