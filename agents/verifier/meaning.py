"""Layer 3: whether the evidence means what the claim says.

An entailment model's opinion and a few plain signals are weighed by a logistic model, which
`traceflow check_claims --fit` refits.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from agents.verifier import entailment, vocabulary
from agents.verifier.closeness import closest

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.5
_PREMISE_CHARS = 900

Signals = Mapping[str, float]


def signals(claim: str, sentences: Sequence[str]) -> Signals:
    premise = " ".join(closest(claim, sentences, _PREMISE_CHARS))
    claimed = vocabulary.terms(claim)
    missing = claimed - vocabulary.terms(" ".join(sentences))
    return {
        "entailment": entailment.log_odds(premise, claim),
        "share of words missing": len(missing) / max(len(claimed), 1),
        "negation of its own": float(
            vocabulary.negations(claim) > 0 == vocabulary.negations(premise)
        ),
    }


def probability(values: Signals, weights: Signals) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in values.items())
    return (1 + math.tanh(total / 2)) / 2


@cache
def fitted_weights() -> Signals:
    weights: Signals = json.loads(WEIGHTS_FILE.read_text())["weights"]
    return weights
