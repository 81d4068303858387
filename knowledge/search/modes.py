"""The plain rankings: words alone, meaning alone, both by reciprocal rank, and a cross-encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings

from knowledge.inference import load
from knowledge.models import Passage
from knowledge.search.signals import Column, Signals
from knowledge.search.values import Mode

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

FUSION_K = 60
RERANKED = 30


def scores(mode: Mode, text: str, passages: Sequence[Passage], signals: Signals) -> Column:
    """A score for each passage, which is zero or less where this mode would not find it."""
    lexical = signals["bm25"] + signals["code"]
    if mode is Mode.LEXICAL:
        return lexical
    if mode is Mode.VECTOR:
        return signals["vector"]
    fused = _reciprocal_ranks(lexical) + _reciprocal_ranks(signals["vector"])
    if mode is Mode.HYBRID:
        return fused
    best = np.argsort(-fused)[:RERANKED]
    pairs = [(text, passages[place].text) for place in best]
    logits = np.asarray(reranker().predict(pairs, batch_size=8, show_progress_bar=False), float)
    fused[best] = 1 + 1 / (1 + np.exp(-logits))
    return fused


def reranker() -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    model: CrossEncoder = load(CrossEncoder, settings.RERANK_MODEL)
    return model


def _reciprocal_ranks(scores: Column) -> Column:
    ranks = np.argsort(np.argsort(-scores)) + 1
    return np.where(scores > 0, 1 / (FUSION_K + ranks), 0)
