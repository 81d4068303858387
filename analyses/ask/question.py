"""Reading a question for the kind of answer it wants."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from agents.verifier import quantities
from agents.verifier.quantities import Quantity
from analyses.topic import Topic
from knowledge.history.wording import concepts


class Wants(Enum):
    VALUE = auto()
    CAUSE = auto()
    STEPS = auto()
    FACT = auto()


# The words that ask for a value, and the dimensions of `verifier.units` that answer each.
_MEASURES = {
    "torque tight": ["torque"],
    "pressure precharge vacuum": ["pressure"],
    "temperature temp hot cold warm": ["temperature", "degrees"],
    "voltage volts": ["voltage"],
    "current amperage amps": ["current"],
    "resistance": ["resistance"],
    "power wattage": ["power"],
    "frequency": ["frequency", "time"],
    "speed fast rpm": ["speed", "rotation"],
    "flow": ["flow"],
    "force thrust": ["force"],
    "weight mass heavy payload": ["mass"],
    "volume litres liters gallons": ["volume"],
    "angle": ["degrees"],
    "gap clearance distance diameter length width height thickness far wide thick": ["length"],
    "interval duration timeout delay often hours minutes seconds": ["time"],
    "long": ["time", "length"],
}
_DIMENSIONS = {
    word: frozenset(named) for words, named in _MEASURES.items() for word in words.split()
}
_ANY_VALUE = {"limit", "threshold", "range", "rating", "tolerance", "capacity", "rate", "size"}
_QUALIFIERS = {"value", "setting", "spec", "specification", "level"}
_ASKING = concepts(
    """tell explain describe show give find know need want use mean meaning happen way step
    procedure please kindly possible able supposed correct right proper recommended required
    allowed much many machine fault error alarm code cause reason fix thing take say manual"""
)
_HEAD = re.compile(
    r"(?:\bhow (?P<how>(?:many|much) \w+|\w+)"
    r"|(?:\b(?:what|which)(?:'s|’s| is| are)?|^(?!.*\b(?:wh(?:at|ich|y|o|en|ere)|how)\b))"
    r"(?P<noun>(?: ?\b(?!(?:of|for|on|in|at|to|do|does|did|is|are|was|should|must|can|will|that"
    r"|when|during|before|after|between|across|with)\b)[\w./$-]+){1,8}))"
)
_CAUSE = re.compile(r"\bwhy\b|\bcaus(?:e[sd]?|ing)\b|\breasons?\b")
_STEPS = re.compile(
    r"\bhow (?:do|to|can|should|is|are)\b|\bwhat (?:\w+ ){1,2}(?:do|check)\b"
    r"|\b(?:steps|procedure|remedy|fix)\b"
)
_YES_OR_NO = re.compile(r"(?:is|are|do|does|can|may|should|must|will)\b")


@dataclass(frozen=True)
class Question:
    topic: Topic
    wants: Wants
    measure: str = ""  # The word that asks for a value, such as "torque".
    head: str = ""  # The noun that it asks about, such as "supplier".

    @classmethod
    def of(cls, topic: Topic) -> Self:
        text = " ".join(topic.text.lower().split())
        if _CAUSE.search(text):
            return cls(topic, Wants.CAUSE)
        found = None if _YES_OR_NO.match(text) else _HEAD.search(text)
        words = (found["how"] or found["noun"]).split() if found else []
        words = [word.rstrip(".") for word in words if word not in _QUALIFIERS]
        counts = words[:1] in (["many"], ["much"])
        if counts or _ANY_VALUE.intersection(words[-1:]):
            measures = [word for word in words[-2:] if word in _DIMENSIONS]
            return cls(topic, Wants.VALUE, measures[0] if measures else "")
        if words and words[-1] in _DIMENSIONS:
            return cls(topic, Wants.VALUE, words[-1])
        if _STEPS.search(text):
            return cls(topic, Wants.STEPS)
        return cls(topic, Wants.FACT, head=words[-1] if found and found["noun"] and words else "")

    @property
    def terms(self) -> frozenset[str]:
        """What it is about, without the words that only ask."""
        asking = concepts(" ".join([self.measure, *_ANY_VALUE, *_QUALIFIERS, *self.topic.codes]))
        return concepts(self.topic.text) - _ASKING - asking

    def values_in(self, text: str) -> list[Quantity]:
        """Those of the kind asked for, which the question does not give itself."""
        given = quantities.find(self.topic.text)
        return [
            each
            for each in quantities.find(text)
            if self._is_of_the_kind(each, text) and not any(map(each.equals, given))
        ]

    def _is_of_the_kind(self, value: Quantity, text: str) -> bool:
        if not self.measure:
            return True
        if value.unit:
            return value.dimension in _DIMENSIONS[self.measure]
        return self.measure in text.lower() and not value.neighbours[1].isalpha()  # "Torque: 12".
