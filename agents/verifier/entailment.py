"""The local model that reads a claim against a few sentences of evidence."""

import numpy as np
from django.conf import settings

from knowledge.inference.pairs import CrossEncoder, cross_encoder

_MAX_TOKENS = 400


def warm_up() -> None:
    _model()


def log_odds(premise: str, claim: str) -> float:
    """The model's log-odds that the premise entails the claim."""
    logits = _model().logits(premise, claim)
    return logits.pop("entailment") - float(np.logaddexp.reduce([*logits.values()]))


def _model() -> CrossEncoder:
    return cross_encoder(settings.ENTAILMENT_MODEL, _MAX_TOKENS)
