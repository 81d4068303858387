"""Repairing a word that is one slip of the finger away from a word of the tenant's manuals."""

import re
from collections.abc import Collection
from string import ascii_lowercase

from knowledge.models import Posting
from knowledge.search import encoder
from knowledge.search.terms import terms

MAX_SUSPECTS = 8

_LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{4,19}\b")


def repair(text: str, known_terms: Collection[str]) -> str:
    unknown = [
        word
        for word in dict.fromkeys(map(str.lower, _LONG_WORD.findall(text)))
        if not encoder.knows(word) and _term(word) not in known_terms
    ]
    spellings = {word: {it: _term(it) for it in _slips(word)} for word in unknown[:MAX_SUSPECTS]}
    wanted = {term for options in spellings.values() for term in options.values()}
    held = set(Posting.objects.filter(term__in=wanted).values_list("term", flat=True).distinct())
    repairs = {
        word: max(found, key=lambda it: (encoder.knows(it), len(it) == len(word), it))
        for word, options in spellings.items()
        if options[word] not in held and (found := [it for it in options if options[it] in held])
    }
    return _LONG_WORD.sub(lambda word: repairs.get(word[0].lower(), word[0]), text)


def _slips(word: str) -> set[str]:
    """The word, and those made by dropping, swapping, adding or changing an inner letter."""
    spellings = {word}
    for at in range(1, len(word) - 1):
        head, tail = word[:at], word[at:]
        spellings |= {head + tail[1:], head + tail[1:2] + tail[0] + tail[2:]}
        spellings |= {head + new + rest for new in ascii_lowercase for rest in (tail, tail[1:])}
    return spellings


def _term(word: str) -> str:
    return "".join(terms(word))
