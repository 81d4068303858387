"""Reading the shorthand of work orders."""

from collections.abc import Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from importlib.resources import files

from knowledge.search.terms import STOP_WORDS, terms, words

Phrase = tuple[str, ...]
LONGEST_PHRASE = 4


def wording_of(problem: str) -> int:
    """One number for texts that differ only in letter case, spacing and punctuation."""
    digest = blake2b(" ".join(_words(problem)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


@lru_cache(maxsize=20_000)
def concepts(text: str) -> frozenset[str]:
    """The text's terms, with each synonym given as the usual word."""
    found = _words(text)
    return frozenset(
        term
        for word in _replaced(found, tuple(map(_stem, found)), _synonyms())
        if word not in STOP_WORDS
        for term in [_stem(word)]
    )


def spelled_out(text: str) -> str:
    """The text with its abbreviations in full, as an encoder knows them."""
    found = _words(text)
    return " ".join(_replaced(found, found, _abbreviations()))


@lru_cache(maxsize=20_000)
def _words(text: str) -> Phrase:
    return tuple(words(text))


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return next(iter(terms(word)), word)


def _replaced(found: Phrase, keys: Phrase, table: dict[Phrase, Phrase]) -> Iterator[str]:
    start = 0
    while start < len(found):
        for end in range(min(start + LONGEST_PHRASE, len(found)), start, -1):
            if usual := table.get(keys[start:end]):
                break
        yield from usual or [found[start]]
        start = end


@cache
def _groups() -> list[list[str]]:
    lines = (files("knowledge.search") / "vocabulary.txt").read_text("utf-8").splitlines()
    return [line.split(", ") for line in lines if line and not line.startswith("#")]


@cache
def _synonyms() -> dict[Phrase, Phrase]:
    return {
        tuple(map(_stem, words(phrase))): _words(group[0])
        for group in reversed(_groups())
        for phrase in group
    }


@cache
def _abbreviations() -> dict[Phrase, Phrase]:
    return {
        _words(phrase): _words(usual)
        for usual, *others in _groups()
        for phrase in others
        if _abbreviates(phrase, usual)
    }


def _abbreviates(short: str, usual: str) -> bool:
    letters = iter(usual)
    return bool({"/", "&"} & {*short}) or (len(short) <= 5 and all(c in letters for c in short))
