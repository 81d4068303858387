"""Finding a name in text, however its letters and digits are cased and set apart."""

import re
from collections.abc import Iterable
from typing import Self

from knowledge.models import FormerName, Machine

LONGEST_NAME = 8  # In runs of letters or digits.

_RUN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")
_NOUNS = ("machine", "unit", "asset")


def squashed(name: str) -> str:
    return "".join(_runs(name))


def pattern(names: Iterable[str]) -> str:
    """A regular expression for any of them, which PostgreSQL and Python read alike."""
    spellings = (r"[\W_]{0,3}".join(map(re.escape, _RUN.findall(name))) for name in names)
    any_one = "|".join(filter(None, spellings)) or "(?!.|$)"
    return rf"(?<![a-z0-9])(?:{any_one})(?:(?<=[a-z]{{3}})e?s)?(?![a-z0-9]|\.[0-9])"


def unmistakable(name: str, category: str | None) -> list[str]:
    """A machine called "A" or "12" is named only by "unit A", or "crane 12"."""
    letters = squashed(name)
    if not (letters.isdigit() or (letters.isalpha() and len(letters) <= 2)):
        return [name]
    kinds = {category, category.removesuffix("s")} if category else set()
    return [f"{noun} {name}" for noun in (*_NOUNS, *sorted(kinds))]


class Register:
    """The plant's machines, by each name that they have had."""

    def __init__(self, names: Iterable[tuple[str, str | None, str]]) -> None:
        """Takes each name with its machine's category and key."""
        self.keys = {
            squashed(spelling): key
            for name, category, key in names
            for spelling in unmistakable(name, category)
        }
        self.openings = {it[:size] for it in self.keys for size in range(1, len(it) + 1)}

    @classmethod
    def load(cls) -> Self:
        former = FormerName.objects.values_list("name", "machine__category__name", "machine__key")
        return cls([*former, *Machine.objects.values_list("name", "category__name", "key")])

    def named_in(self, text: str) -> dict[str, str]:
        """The key of each machine that the text names, with the name."""
        runs = _runs(text)
        found: dict[str, str] = {}
        for start in range(len(runs)):
            name, longest = "", {}
            for end, run in enumerate(runs[start : start + LONGEST_NAME], start + 1):
                if (name := name + run) not in self.openings:
                    break
                if name in self.keys:
                    longest = {self.keys[name]: " ".join(runs[start:end])}
            found |= longest
        return found


def _runs(text: str) -> list[str]:
    return _RUN.findall(text.lower())
