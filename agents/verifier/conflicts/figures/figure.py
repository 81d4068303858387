"""A limit, a setting or an interval, and when two of them cannot both hold."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

from agents.verifier.conflicts.figures.roles import TRIGGERS
from agents.verifier.conflicts.figures.spans import Span, base, same
from agents.verifier.conflicts.statement import Severity, Statement
from agents.verifier.conflicts.topic import THINGS
from knowledge import codes

SLIGHT = 0.05  # Of the larger value.
WIDE = 0.10


@dataclass(frozen=True, slots=True, eq=False)
class Figure(Statement):
    kind = "figure"

    span: Span
    roles: frozenset[str]

    @property
    def keys(self) -> Iterable[Hashable]:
        numbers = (key for code in self.topic.codes for key in codes.index_keys(code))
        return [(self.span.value.dimension, key) for key in (*self.topic.core, *numbers)]

    @property
    def stance(self) -> Hashable:
        return self.span.ends

    def is_comparable(self, other: Self) -> bool:
        ours, theirs = self.topic, other.topic
        shared = self.roles & other.roles
        if not shared or (self._faces(other) and not self._leaves_no_room(other)):
            return False
        return ours.is_same(theirs) or self._is_level_of_one_code(other)

    def clashes(self, other: Self) -> bool:
        if self.roles & other.roles & TRIGGERS and not self._faces(other):
            return not same(self.span.value, other.span.value)
        return self.span.clashes(other.span)

    def severity(self, other: Self) -> Severity:
        smaller, larger = sorted(abs(base(each.span.value)) for each in (self, other))
        gap = 1 - smaller / larger if larger else 0
        is_limit = bool(self.roles & other.roles & TRIGGERS) or not (
            self.span.low and other.span.low
        )
        if is_limit and gap >= WIDE:
            return Severity.HIGH
        overlap = not is_limit and self.span.high and not self.span.is_apart_from(other.span)
        slight = gap < SLIGHT or overlap
        return Severity(Statement.severity(self, other) - bool(slight))

    def describe(self, other: Self) -> str:
        name = max(self.topic.name, other.topic.name, key=len)
        return f"{name.capitalize()}: {self._worded} against {other._worded}."

    @property
    def _worded(self) -> str:
        side = (
            "" if self.span.low and self.span.high else "at least" if self.span.low else "at most"
        )
        return self.span.written if self.roles & TRIGGERS else f"{side} {self.span.written}".strip()

    def _is_level_of_one_code(self, other: Self) -> bool:
        """The code says what its level is of, unless the two name different things."""
        ours, theirs = self.topic, other.topic
        fewer, more = sorted((ours.core & THINGS, theirs.core & THINGS), key=len)
        # Two maximums under one designation may well be a model's stroke and its width.
        is_a_fault = "rule" not in self.roles & other.roles or any(
            codes.parse(code).kind for code in (*ours.codes, *theirs.codes)
        )
        return (
            bool(self.roles & other.roles & {"trip", "warning"})
            and is_a_fault
            and fewer <= more
            and ours.shares_a_code(theirs)
            and ours.has_labels_of(theirs)
        )

    def _leaves_no_room(self, other: Self) -> bool:
        return "rule" in self.roles & other.roles and self.span.is_apart_from(other.span)

    def _faces(self, other: Self) -> bool:
        """Whether one is an upper bound and the other a lower."""
        ours, theirs = self.span, other.span
        return not (ours.low or theirs.high) or not (ours.high or theirs.low)
