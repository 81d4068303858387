"""The encoder: a vector for each text and, from the same pass, one for each of its tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from numpy.typing import NDArray

from knowledge.inference import load
from knowledge.models.index import DIMENSIONS
from knowledge.search import tokens

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]

MAX_TOKENS = 254  # With its two markers, all that the encoder was trained to read.
BATCH_TOKENS = 1024


@dataclass(frozen=True, slots=True)
class EncodedQuery:
    vector: Floats
    tokens: Floats  # A unit vector for each token that carries meaning.
    words: list[str]  # The word that each of those tokens is part of.


@dataclass(frozen=True, slots=True)
class EncodedWindow:
    passage: int  # Its place among the passages given.
    vector: Floats
    tokens: bytes


def embed(texts: Sequence[str]) -> Floats:
    """A unit vector for the start of each text."""
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for place, vector, _ in _run([tokens.read(_tokenizer(), text)[:MAX_TOKENS] for text in texts]):
        vectors[place] = vector
    return vectors


def encode_query(text: str) -> EncodedQuery:
    read = tokens.read(_tokenizer(), text)[:MAX_TOKENS]
    [(_, vector, states)] = _run([read])
    kept = states[read["kept"]]
    words = [text[token["start"] : token["end"]] for token in read[read["kept"]]]
    return EncodedQuery(vector, kept / np.linalg.norm(kept, axis=1, keepdims=True), words)


def encode_passages(passages: Sequence[tuple[str, str]]) -> Iterator[EncodedWindow]:
    """The windows of each (heading, text)."""
    windows = [
        (place, window)
        for place, (heading, text) in enumerate(passages)
        for window in tokens.windows(_tokenizer(), heading, text)
    ]
    for index, vector, states in _run([window for _, window in windows]):
        place, window = windows[index]
        yield EncodedWindow(place, vector, tokens.pack(window, states))


def as_text(vector: Floats) -> str:
    """As pgvector reads it, with the digits that half precision keeps."""
    return str(vector.astype(float).round(5).tolist())


def knows(word: str) -> bool:
    return _tokenizer().token_to_id(word) is not None


def _run(texts: Sequence[tokens.Tokens]) -> Iterator[tuple[int, Floats, Floats]]:
    """Each text's place, unit vector and token states, in batches of like length."""
    import torch

    encoder = _model()
    marks = encoder.tokenizer
    waiting = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    while waiting:
        width = len(texts[waiting[-1]]) + 2
        batch = [waiting.pop() for _ in range(min(BATCH_TOKENS // width, len(waiting)))]
        ids = np.full((len(batch), width), marks.pad_token_id)
        mask = np.zeros_like(ids)
        for row, place in enumerate(batch):
            marked = [marks.cls_token_id, *texts[place]["id"].tolist(), marks.sep_token_id]
            ids[row, : len(marked)], mask[row, : len(marked)] = marked, 1
        with torch.inference_mode():
            output = encoder({"input_ids": torch.tensor(ids), "attention_mask": torch.tensor(mask)})
            vectors = torch.nn.functional.normalize(output["sentence_embedding"].float()).numpy()
            states = output["token_embeddings"].float().numpy()
        for row, place in enumerate(batch):
            yield place, vectors[row], states[row, 1 : len(texts[place]) + 1]


@cache
def _model() -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    encoder = load(SentenceTransformer, settings.EMBEDDING_MODEL).eval()
    if encoder.get_embedding_dimension() != DIMENSIONS:
        raise ImproperlyConfigured(f"EMBEDDING_MODEL must give vectors of {DIMENSIONS} numbers.")
    return encoder


@cache
def _tokenizer() -> "Tokenizer":
    """A copy that never cuts or pads, and that threads can share since nothing changes it."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(_model().tokenizer.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
