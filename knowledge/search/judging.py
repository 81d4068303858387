"""From signals to an order, a calibrated confidence, and whether to answer at all."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from knowledge.models import Passage
from knowledge.search.signals import Column, Signals
from knowledge.search.terms import terms

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
LIKE_WORDS = 0.6  # The share of their terms that two passages saying the same have in common.
LEADERS = 12  # Only these hold enough probability to be worth comparing with each other.


@dataclass(frozen=True, slots=True)
class Weights:
    """Fitted by `traceflow fit_ranking`."""

    ranking: dict[str, float]
    confidence: dict[str, float]
    least_confidence: float


@cache
def fitted() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


@dataclass(frozen=True, slots=True)
class Judgement:
    scores: Column
    allies: list[list[int]]  # For each candidate, those of other documents that say the same.
    grounds: Signals  # What its confidence rests on.
    confidence: Column


def judge(
    passages: Sequence[Passage], signals: Signals, has_code: bool, weights: Weights
) -> Judgement:
    scores = weigh(signals, weights.ranking)
    clean = np.array([not passage.injected for passage in passages])
    eligible = signals["other_code"] == 0
    odds = np.exp(scores - scores.max())
    allies = _allies(passages, signals["code"], np.argsort(-scores)[:LEADERS].tolist())
    support = odds + [odds[others].sum() for others in allies]
    share = np.clip(support / (odds[clean].sum() + odds * ~clean), 1e-6, 0.99)
    code_seen = max(signals[name][clean].max(initial=0) for name in ("code", "code_words"))
    grounds = {
        "constant": np.ones_like(scores),
        "share": np.log(share / (1 - share)),
        "tokens": signals["tokens"],
        "code": signals["code"],
        "code_missing": np.full_like(scores, has_code * (1 - code_seen)),
    }
    confidence = eligible / (1 + np.exp(-weigh(grounds, weights.confidence)))
    return Judgement(np.where(eligible, scores, scores - 100), allies, grounds, confidence)


def weigh(signals: Signals, weights: Mapping[str, float]) -> Column:
    total: Column = np.sum([signals[name] * weight for name, weight in weights.items()], axis=0)
    return total


def _allies(passages: Sequence[Passage], same_code: Column, leaders: list[int]) -> list[list[int]]:
    compared = dict.fromkeys([*leaders, *np.flatnonzero(same_code)[:LEADERS].tolist()])
    words = {place: set(terms(passages[place].text)) for place in compared}

    def agree(one: int, other: int) -> bool:
        if passages[other].injected or passages[one].document_id == passages[other].document_id:
            return False
        shared, either = words[one] & words[other], words[one] | words[other]
        return bool(same_code[one] and same_code[other]) or len(shared) > LIKE_WORDS * len(either)

    return [
        [other for other in compared if agree(one, other)] if one in compared else []
        for one in range(len(passages))
    ]
