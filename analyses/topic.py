"""What a sentence is about: the machine and the fault code that it names, and its other words."""

import re
from dataclasses import dataclass
from typing import Self

from agents.evidence import Evidence
from knowledge import codes
from knowledge.models import FormerName, Machine
from traceflow.core.text import name_key

NAME_WORDS = 4

_WORD = re.compile(r"[^\W_]+(?:[-_./][^\W_]+)*")
_FLAG = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")


@dataclass(frozen=True)
class Topic:
    text: str  # With "machine" in place of the machine's name, which no manual knows.
    machine: Machine | None
    codes: tuple[str, ...]  # Of faults, though a model's or a part's may look the same.

    @classmethod
    def of(cls, text: str) -> Self:
        machine, name = _machine_in(text)
        if machine and any(map(str.isdigit, name)):  # "Compressor" is a name and a word.
            text = re.sub(rf"(?i:\bthe )?{re.escape(name)}", "the machine", text)
        named = [*_FLAG.findall(text), *codes.mentioned(_FLAG.sub(" ", text))]
        return cls(text, machine, tuple(named))

    def is_another_faults(self, evidence: Evidence) -> bool:
        """Whether the evidence is the entry for some other code, and never mentions this one."""
        written = [*evidence.codes, *codes.mentioned(evidence.text)]
        return bool(self.codes and evidence.codes) and all(
            codes.about_another_code(code, written) for code in self.codes
        )


def _machine_in(text: str) -> tuple[Machine | None, str]:
    """The longest name of a machine in the text, and how it is written there."""
    words = list(_WORD.finditer(text))
    spans = (
        text[first.start() : last.end()]
        for at, first in enumerate(words)
        for last in words[at : at + NAME_WORDS]
    )
    written = {name_key(span): span for span in spans if any(map(str.isalpha, span))}
    known = [
        key
        for model in (Machine, FormerName)
        for key in model.objects.filter(key__in=written).values_list("key", flat=True)
    ]
    if not known:
        return None, ""
    name = written[max(known, key=len)]
    return Machine.objects.find(name), name
