"""The encoder: a vector for each text and, from the same pass, one for each of its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.inference.cores import on_every_core
from knowledge.models.index import DIMENSIONS
from knowledge.search import tokens
from knowledge.search.runtime import runtime

Floats = NDArray[np.float32]

MAX_TOKENS = 254  # With its two markers, all that the encoder was trained to read.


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
    vectors = on_every_core(lambda text: _run(_start_of(text))[0], texts)
    return np.array(vectors, np.float32).reshape(-1, DIMENSIONS)


def encode_query(text: str) -> EncodedQuery:
    read = _start_of(text)
    vector, states = _run(read)
    kept = states[read["kept"]]
    words = [text[token["start"] : token["end"]] for token in read[read["kept"]]]
    return EncodedQuery(vector, kept / np.linalg.norm(kept, axis=1, keepdims=True), words)


def encode_passages(passages: Sequence[tuple[str, str]]) -> list[EncodedWindow]:
    """The windows of each (heading, text)."""

    def encode(place: int) -> list[EncodedWindow]:
        encoded = []
        for window in tokens.windows(runtime().tokenizer, *passages[place]):
            vector, states = _run(window)
            encoded.append(EncodedWindow(place, vector, tokens.pack(window, states)))
        return encoded

    return [each for windows in on_every_core(encode, range(len(passages))) for each in windows]


def as_text(vector: Floats) -> str:
    """As pgvector reads it, with the digits that half precision keeps."""
    return str(vector.astype(float).round(5).tolist())


def knows(word: str) -> bool:
    return runtime().tokenizer.token_to_id(word) is not None


def _start_of(text: str) -> tokens.Tokens:
    return tokens.read(runtime().tokenizer, text)[:MAX_TOKENS]


def _run(text: tokens.Tokens) -> tuple[Floats, Floats]:
    return runtime().run(text["id"].tolist())
