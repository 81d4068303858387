"""The encoder: a vector for each text, and from the same pass a bit a dimension for each token."""

from bisect import bisect_left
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
from knowledge.passages import sentence_spans
from knowledge.search.terms import STOP_WORDS

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer
    from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]

MAX_TOKENS = 254  # With its two markers, all that the encoder was trained to read.
HEADING_TOKENS = 48
WINDOW_TOKENS = 200
BATCH_TOKENS = 2048
IN_HEADING = -1
TOKEN = np.dtype([("offset", "<i2"), ("bits", "u1", DIMENSIONS // 8)])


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


@dataclass(frozen=True, slots=True)
class _Token:
    id: int
    offset: int
    word: str  # Empty for punctuation and stop words.


def embed(texts: Sequence[str]) -> Floats:
    """A unit vector for the start of each text."""
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
    for place, vector, _ in _run([_tokenise(text)[:MAX_TOKENS] for text in texts]):
        vectors[place] = vector
    return vectors


def encode_query(text: str) -> EncodedQuery:
    tokens = _tokenise(text)[:MAX_TOKENS]
    [(_, vector, states)] = _run([tokens])
    kept = states[[bool(token.word) for token in tokens]]
    unit = kept / np.linalg.norm(kept, axis=1, keepdims=True)
    return EncodedQuery(vector, unit, [token.word for token in tokens if token.word])


def encode_passages(passages: Sequence[tuple[str, str]]) -> Iterator[EncodedWindow]:
    """The windows of each (heading, text), every one read under its heading."""
    windows = [
        (place, window)
        for place, (heading, text) in enumerate(passages)
        for window in _windows(heading, text)
    ]
    for index, vector, states in _run([window for _, window in windows]):
        place, tokens = windows[index]
        kept = [row for row, token in enumerate(tokens) if token.word] or [0]
        packed = np.empty(len(kept), TOKEN)
        packed["offset"] = [tokens[row].offset for row in kept]
        packed["bits"] = np.packbits(states[kept] > 0, axis=1)
        yield EncodedWindow(place, vector, packed.tobytes())


def similarities(query: EncodedQuery, tokens: NDArray[np.void]) -> Floats:
    """The cosine of each query token (rows) with each stored token (columns), estimated."""
    bits = np.unpackbits(tokens["bits"], axis=1).astype(np.float32)
    signed = 2 * (query.tokens @ bits.T) - query.tokens.sum(axis=1, keepdims=True)
    estimate: Floats = signed * np.float32((np.pi / 2 / DIMENSIONS) ** 0.5)
    return estimate


def as_text(vector: Floats) -> str:
    """As pgvector reads it, with the digits that half precision keeps."""
    return str(vector.astype(float).round(5).tolist())


def knows(word: str) -> bool:
    return _tokenizer().token_to_id(word) is not None


def _windows(heading: str, text: str) -> Iterator[list[_Token]]:
    """Whole sentences where they fit, in windows of about even size."""
    path = " > ".join(heading.split(" > ")[-3:])
    lead = [_Token(token.id, IN_HEADING, token.word) for token in _tokenise(path)[-HEADING_TOKENS:]]
    title = text.partition("\n")[0]
    skipped = len(title) if heading.endswith(title) else 0
    tokens = [token for token in _tokenise(text) if token.offset >= skipped]
    offsets = [token.offset for token in tokens]
    breaks = [bisect_left(offsets, start) for start, _ in sentence_spans(text)] + [len(tokens)]
    start = 0
    while start < len(tokens):
        left = len(tokens) - start
        even = start + left / -(-left // WINDOW_TOKENS)
        fitting = [end for end in breaks if start < end <= start + WINDOW_TOKENS]
        end = min(fitting, key=lambda end: abs(end - even), default=start + WINDOW_TOKENS)
        yield lead + tokens[start:end]
        start = end


def _tokenise(text: str) -> list[_Token]:
    encoding: Encoding = _tokenizer().encode(text, add_special_tokens=False)
    spans: dict[int, tuple[int, int]] = {}
    pieces = list(zip(encoding.ids, encoding.offsets, encoding.word_ids, strict=True))
    for _, (start, end), word in pieces:
        spans[word] = (spans.get(word, (start, end))[0], end)
    words = {word: text[start:end].lower() for word, (start, end) in spans.items()}
    words = {word: "" if it in STOP_WORDS or not it.isalnum() else it for word, it in words.items()}
    return [_Token(token, start, words[word]) for token, (start, _), word in pieces]


def _run(texts: Sequence[list[_Token]]) -> Iterator[tuple[int, Floats, Floats]]:
    """Each text's place, unit vector and token states, in batches of like length."""
    import torch

    encoder = model()
    marks = encoder.tokenizer
    waiting = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    while waiting:
        width = len(texts[waiting[-1]]) + 2
        batch = [waiting.pop() for _ in range(min(BATCH_TOKENS // width, len(waiting)))]
        ids = np.full((len(batch), width), marks.pad_token_id)
        mask = np.zeros_like(ids)
        for row, place in enumerate(batch):
            marked = [marks.cls_token_id, *(token.id for token in texts[place]), marks.sep_token_id]
            ids[row, : len(marked)], mask[row, : len(marked)] = marked, 1
        with torch.inference_mode():
            output = encoder({"input_ids": torch.tensor(ids), "attention_mask": torch.tensor(mask)})
            vectors = torch.nn.functional.normalize(output["sentence_embedding"].float()).numpy()
            states = output["token_embeddings"].float().numpy()
        for row, place in enumerate(batch):
            yield place, vectors[row], states[row, 1 : len(texts[place]) + 1]


@cache
def model() -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    encoder = load(SentenceTransformer, settings.EMBEDDING_MODEL).eval()
    if encoder.get_embedding_dimension() != DIMENSIONS:
        raise ImproperlyConfigured(f"EMBEDDING_MODEL must give vectors of {DIMENSIONS} numbers.")
    return encoder


@cache
def _tokenizer() -> "Tokenizer":
    """A copy that never cuts or pads, and that threads can share since nothing changes it."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(model().tokenizer.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
