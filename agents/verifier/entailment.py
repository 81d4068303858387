"""The local model that reads a claim against a few sentences of evidence."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from knowledge.inference import load

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

_MAX_TOKENS = 400


def warm_up() -> None:
    _model(settings.ENTAILMENT_MODEL)


def log_odds(premise: str, claim: str) -> float:
    """The model's log-odds that the premise entails the claim."""
    import torch

    model = _model(settings.ENTAILMENT_MODEL)
    scores = model.predict(
        [(premise, claim)], activation_fn=torch.nn.Identity(), show_progress_bar=False
    )[0]
    labels = getattr(model.config, "label2id", {})
    entailed = {name.lower(): index for name, index in labels.items()}["entailment"]
    return float(scores[entailed] - np.logaddexp.reduce(np.delete(scores, entailed)))


@cache
def _model(name: str) -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    model: CrossEncoder = load(CrossEncoder, name, max_length=_MAX_TOKENS)
    return model
