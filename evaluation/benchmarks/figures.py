"""What a benchmark finds, as a table for the terminal and as a page of plots."""

import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from django.template.loader import render_to_string


class Figure(NamedTuple):
    section: str
    name: str
    unit: str
    values: Sequence[float]  # One, or one for the small input and one for the large.
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_missed(self) -> bool:
        too_high = self.at_most is not None and max(self.values) > self.at_most
        return too_high or (self.at_least is not None and min(self.values) < self.at_least)

    @property
    def shown(self) -> list[str]:
        return [f"{_number(value)} {self.unit}".strip() for value in self.values]

    @property
    def growth(self) -> str:
        small, *large = self.values
        return f"×{large[0] / small:.1f}" if large and small else ""

    @property
    def target(self) -> str:
        bounds = {"≤": self.at_most, "≥": self.at_least}
        text = "".join(f"{sign} {it:,g}" for sign, it in bounds.items() if it is not None)
        return f"{text} MISSED" if self.is_missed else text


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def percentile(action: Callable[[], object], times: int, rank: int = 50) -> float:
    return float(np.percentile([milliseconds(action) for _ in range(times)], rank))


def table(figures: Sequence[Figure]) -> str:
    width = max(len(figure.name) for figure in figures)
    lines = []
    for section, members in _sections(figures).items():
        lines += ["", section]
        for figure in members:
            values = "".join(f"{value:>14}" for value in figure.shown)
            lines.append(f"  {figure.name:{width}}{values:28}{figure.growth:>7}  {figure.target}")
    return "\n".join(line.rstrip() for line in lines)


def plots(title: str, machine: str, figures: Sequence[Figure]) -> str:
    sections = {
        section: [(figure, _bars(figure, members)) for figure in members]
        for section, members in _sections(figures).items()
    }
    context = {"title": title, "machine": machine, "sections": sections}
    return render_to_string("benchmarks/plots.html", context)


def _sections(figures: Sequence[Figure]) -> dict[str, list[Figure]]:
    return {section: [*members] for section, members in groupby(figures, lambda it: it.section)}


def _bars(figure: Figure, section: list[Figure]) -> list[tuple[str, str]]:
    """Each value, and its length in per cent of the section's greatest in the same unit."""
    longest = max(max(*it.values, it.at_most or 0) for it in section if it.unit == figure.unit)
    lengths = [f"{100 * value / (longest or 1):.1f}" for value in figure.values]
    return list(zip(figure.shown, lengths, strict=True))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
