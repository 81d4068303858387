"""The values that a clause allows: one, a range, or all to one side of a bound."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

from agents.verifier.quantities import Quantity

_TO = re.compile(r" ?(?:[-–—]|to|and|\.\.\.?) ?")
_GIVE_OR_TAKE = re.compile(r" ?\(?(?:±|\+/-|\+-) ?")


@dataclass(frozen=True, slots=True)
class Span:
    written: str
    start: int
    end: int
    low: Quantity | None
    high: Quantity | None

    @property
    def value(self) -> Quantity:
        """Its upper end, or its only one."""
        return next(filter(None, (self.high, self.low)))

    @property
    def ends(self) -> tuple[float, float]:
        return base(self.low) if self.low else -inf, base(self.high) if self.high else inf

    def clashes(self, other: "Span") -> bool:
        """Two bounds must be equal. Otherwise it is enough that one lies within the other."""
        if not (self.low or other.low) or not (self.high or other.high):
            return not same(self.value, other.value)
        if not (self.low and self.high) and not (other.low and other.high):
            return self.is_apart_from(other)
        if self._is_a_range and other._is_a_range:
            pairs = ((self.low, other.low), (self.high, other.high))
            if sum(bool(a and b and same(a, b)) for a, b in pairs) == 1:
                return True  # One end was moved.
        return not (self._holds(other) or other._holds(self))

    def is_apart_from(self, other: "Span") -> bool:
        pairs = ((self.low, other.high), (other.low, self.high))
        return any(low and high and not _at_most(low, high) for low, high in pairs)

    @property
    def _is_a_range(self) -> bool:
        return bool(self.low and self.high) and self.low is not self.high

    def _holds(self, other: "Span") -> bool:
        return (not self.low or bool(other.low and _at_most(self.low, other.low))) and (
            not self.high or bool(other.high and _at_most(other.high, self.high))
        )


def spans(clause: str, found: list[Quantity]) -> Iterator[Span]:
    rest = list(reversed(found))
    while rest:
        low = high = first = last = rest.pop()
        between = clause[first.end : rest[-1].start] if rest else ""
        if _GIVE_OR_TAKE.fullmatch(between):
            last = rest.pop()
            middle = replace(first, unit=first.unit or last.unit)
            margin = _margin(middle, last)
            low, high = (replace(middle, number=middle.number + it) for it in (-margin, margin))
        elif _TO.fullmatch(between) and first.dimension == rest[-1].dimension:
            last = rest.pop()
            low, high = sorted((first, last), key=base)
        if low.unit:
            yield Span(clause[first.start : last.end], first.start, last.end, low, high)


def base(quantity: Quantity) -> float:
    return quantity.unit.to_base(quantity.number) if quantity.unit else quantity.number


def same(one: Quantity, other: Quantity) -> bool:
    return one.equals(other) or other.equals(one)


def _at_most(one: Quantity, other: Quantity) -> bool:
    return base(one) <= base(other) or same(one, other)


def _margin(middle: Quantity, margin: Quantity) -> float:
    if not (middle.unit and margin.unit):
        return margin.number
    if margin.dimension == "ratio" != middle.dimension:
        return abs(middle.number) * base(margin)
    return margin.number * margin.unit.factor / middle.unit.factor
