"""Layer 3: whether the evidence means what the claim says.

An entailment model's opinion and a few plain signals are weighed by a logistic model, which
`traceflow check_claims --fit` refits.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from agents.verifier import entailment, vocabulary
from agents.verifier.closeness import closest

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.5
_PREMISE_CHARS = 900
_NEAR_COPY = 0.6
_NAME = re.compile(r"(?<=[^.] )[A-Z][a-z]+")

Signals = Mapping[str, float]


def signals(claim: str, sentences: Sequence[str]) -> Signals:
    claimed = vocabulary.terms(claim)
    missing = claimed - vocabulary.terms(" ".join(sentences))
    names = vocabulary.terms(" ".join(_NAME.findall(claim)))
    premise = closest(claim, sentences, _PREMISE_CHARS)
    nearest = max(premise, key=lambda sentence: len(vocabulary.terms(sentence) & claimed))
    negates = vocabulary.negations(claim) and not vocabulary.negations(nearest)
    entailed = entailment.log_odds(" ".join(premise), claim)
    # The model doubts many true summaries, but seldom a true claim that stays near one sentence.
    near_copy = len(vocabulary.terms(nearest) & claimed) >= _NEAR_COPY * len(claimed)
    return {
        "entailment": entailed,
        "a near copy is doubted": float(near_copy and entailed < 0),
        "share of words missing": len(missing) / max(len(claimed), 1),
        "a name is missing": float(bool(names & missing)),
        "a negation is added": float(bool(negates)),
    }


def probability(values: Signals, weights: Signals) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in values.items())
    return (1 + math.tanh(total / 2)) / 2


@cache
def fitted_weights() -> Signals:
    weights: Signals = json.loads(WEIGHTS_FILE.read_text())["weights"]
    return weights
