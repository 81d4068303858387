"""A set's headline figures from run to run, as points of a line chart."""

from dataclasses import dataclass
from typing import NamedTuple

from evaluation.models import EvalRun, RunStatus
from evaluation.rates import Rate

RUNS_SHOWN = 20
LEFT, RIGHT, TOP, BOTTOM = 50, 290, 10, 110  # The plot within the template's viewBox.


class Point(NamedTuple):
    run: EvalRun
    rate: Rate
    x: int
    y: int
    low: int
    high: int


@dataclass(frozen=True)
class Trend:
    label: str
    points: list[Point]


def trends_up_to(run: EvalRun) -> list[Trend]:
    """Of the same set and engine, oldest first."""
    finished = run.eval_set.runs.filter(engine=run.engine, status=RunStatus.FINISHED)
    runs = list(finished.filter(created_at__lte=run.created_at)[:RUNS_SHOWN])[::-1]
    series: dict[str, list[Point]] = {}
    for place, each in enumerate(runs):
        x = round(LEFT + (RIGHT - LEFT) * place / max(len(runs) - 1, 1))
        for label, rate in (each.summary.headlines if each.summary else {}).items():
            point = Point(each, rate, x, _y(rate.mean), _y(rate.low), _y(rate.high))
            series.setdefault(label, []).append(point)
    return [Trend(label, points) for label, points in series.items() if len(points) > 1]


def _y(share: float) -> int:
    return round(BOTTOM - share * (BOTTOM - TOP))
