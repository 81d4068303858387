"""Shares with their raw counts and an interval, and percentiles."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import sqrt
from typing import Self

import numpy as np

from agents.values import Value

Z_95 = 1.96


class Rate(Value):
    total: float  # How many passed, or the sum of scores between 0 and 1.
    scored: int
    low: float
    high: float
    partial: bool = False  # A score can lie between 0 and 1, so the total is no count.

    @classmethod
    def of(cls, scores: Sequence[tuple[Hashable, float]]) -> Self | None:
        """With a 95% Wilson interval. Each score comes with its cluster, such as its manual."""
        if not scores:
            return None
        total = sum(score for _, score in scores)
        mean = total / len(scores)
        size = _effective_size(scores, mean)
        centre = mean + Z_95**2 / (2 * size)
        spread = Z_95 * sqrt(mean * (1 - mean) / size + (Z_95 / (2 * size)) ** 2)
        low, high = ((centre + side) / (1 + Z_95**2 / size) for side in (-spread, spread))
        return cls(
            total=round(total, 3),
            scored=len(scores),
            low=_share(low),
            high=_share(high),
            partial=any(0 < score < 1 for _, score in scores),
        )

    @property
    def mean(self) -> float:
        return self.total / self.scored

    @property
    def missed(self) -> float:
        return self.scored - self.total

    @property
    def interval(self) -> str:
        if self.partial:
            return f"{self.low:.2f}–{self.high:.2f}"
        return f"{self.low * 100:.0f}–{self.high:.0%}"

    def __str__(self) -> str:
        if self.partial:
            return f"{self.mean:.3f} (n={self.scored})"
        return f"{self.total:g}/{self.scored} ({self.mean:.0%})"


class Latency(Value):
    p50: float
    p95: float

    @classmethod
    def of(cls, milliseconds: Sequence[float]) -> Self:
        p50, p95 = np.percentile(milliseconds, [50, 95]).round(1)
        return cls(p50=p50, p95=p95)


def _effective_size(scores: Sequence[tuple[Hashable, float]], mean: float) -> float:
    """Scores that rise and fall with their cluster tell less than as many independent ones."""
    residuals: dict[Hashable, float] = defaultdict(float)
    for cluster, score in scores:
        residuals[cluster] += score - mean
    clusters, size = len(residuals), len(scores)
    squares = sum(residual**2 for residual in residuals.values())
    if clusters < 2 or not squares or not 0 < mean < 1:
        return size
    variance = squares * clusters / (clusters - 1) / size**2
    return min(size, mean * (1 - mean) / variance)


def _share(value: float) -> float:
    return round(min(max(value, 0), 1), 4)
