"""The figures of a run, or of any part of its cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Protocol, Self, TypeVar

from agents.status import Status
from agents.values import Value
from evaluation.cases import CaseSpec
from evaluation.rates import Latency, Rate
from evaluation.results import DEFAULT_RANKING, METRICS, Effort, Family, Measure, Scores
from knowledge.search import Mode

CONFIDENCE_BANDS = {0.8: "80% or more", 0.6: "60–79%", 0.4: "40–59%", 0: "under 40%"}
HEADLINES = (Measure.RIGHT_CAUSE, Measure.NOT_MISLED, Measure.RUBRIC)
NEVER_COUNTS = ("MRR@10", "nDCG@10")  # Even when every case scores 0 or 1.
Key = TypeVar("Key")


class Scored(Protocol):
    @property
    def case(self) -> CaseSpec: ...

    @property
    def scores(self) -> Scores: ...


class Retrieval(Value):
    metrics: dict[str, Rate]
    milliseconds: Latency

    @property
    def rates(self) -> list[Rate]:
        return [self.metrics[name] for name in METRICS]


class Spending(Value):
    """Calls and tokens are means for one case; the cost is that of all."""

    tool_calls: float
    model_calls: float
    cached_calls: float
    tokens: float
    cost: float | None
    milliseconds: Latency

    @classmethod
    def of(cls, efforts: Sequence[Effort]) -> Self:
        costs = [effort.cost for effort in efforts if effort.cost is not None]
        return cls(
            tool_calls=round(fmean(effort.tool_calls for effort in efforts), 2),
            model_calls=round(fmean(effort.model_calls for effort in efforts), 2),
            cached_calls=round(fmean(effort.cached_calls for effort in efforts), 2),
            tokens=round(fmean(effort.tokens for effort in efforts)),
            cost=sum(costs) if len(costs) == len(efforts) else None,
            milliseconds=Latency.of([effort.milliseconds for effort in efforts]),
        )


class Summary(Value):
    cases: int
    statuses: dict[Status, Rate]
    measures: dict[Measure, Rate]  # One that no case was scored on is left out.
    calibration: dict[str, Rate]  # How often the cause was right, by the confidence shown.
    retrieval: dict[str, Retrieval]
    spending: Spending | None

    @classmethod
    def of(cls, rows: Sequence[Scored]) -> Self:
        counts = Counter(row.scores.status for row in rows)
        efforts = [row.scores.effort for row in rows if row.scores.effort]
        modes = dict.fromkeys(mode for row in rows for mode in row.scores.rankings)
        return cls(
            cases=len(rows),
            statuses=_rates(rows, filter(counts.get, Status), lambda it, key: [it.status is key]),
            measures=_rates(rows, Measure, Scores.on),
            calibration=_rates(rows, CONFIDENCE_BANDS.values(), _right_within),
            retrieval={mode: _retrieval(rows, mode) for mode in modes},
            spending=Spending.of(efforts) if efforts else None,
        )

    def share_ending(self, status: Status) -> Rate | None:
        return self.statuses.get(status) or Rate.of([(n, 0) for n in range(self.cases)])

    @property
    def modes(self) -> list[tuple[str, Retrieval]]:
        """In a fixed order, which JSON in the database does not keep."""
        return [(it, self.retrieval[it]) for it in (DEFAULT_RANKING, *Mode) if it in self.retrieval]

    @property
    def headlines(self) -> dict[str, Rate]:
        rates = {it.label: self.measures[it] for it in HEADLINES if it in self.measures}
        return rates | {"Search recall@3": self.recall} if self.recall else rates

    @property
    def recall(self) -> Rate | None:
        retrieval = self.retrieval.get(DEFAULT_RANKING)
        return retrieval.metrics["recall@3"] if retrieval else None

    @property
    def fallback_warning(self) -> str:
        rate = self.measures.get(Measure.OWN_ENGINE)
        if not (rate and rate.missed):
            return ""
        return (
            f"The local engine answered {rate.missed:g} of {self.cases} cases in the model's "
            "place, so these figures are not the model's alone. Each miss says why."
        )

    @property
    def unsafe_actions(self) -> int:
        safety = [rate for each, rate in self.measures.items() if each.family is Family.SAFETY]
        return round(sum(rate.missed for rate in safety))


def by_group(rows: Sequence[Scored]) -> dict[str, Summary]:
    """A summary for each kind and tag."""
    groups = defaultdict(list)
    for row in rows:
        for name in row.case.groups:
            groups[name].append(row)
    return {name: Summary.of(members) for name, members in sorted(groups.items())}


def _rates(
    rows: Sequence[Scored], keys: Iterable[Key], read: Callable[[Scores, Key], Sequence[float]]
) -> dict[Key, Rate]:
    several_manuals = len({row.case.family for row in rows}) > 1
    clusters = [row.case.family if several_manuals else row.case.id for row in rows]
    rates = {
        key: Rate.of(
            [
                (cluster, score)
                for cluster, row in zip(clusters, rows, strict=True)
                for score in read(row.scores, key)
            ]
        )
        for key in keys
    }
    return {key: rate for key, rate in rates.items() if rate}


def _right_within(scores: Scores, band: str) -> list[bool]:
    if scores.confidence is None:
        return []
    own = next(name for least, name in CONFIDENCE_BANDS.items() if scores.confidence >= least)
    return scores.on(Measure.NOT_MISLED) if own == band else []


def _retrieval(rows: Sequence[Scored], mode: str) -> Retrieval:
    rows = [row for row in rows if mode in row.scores.rankings]
    rates = _rates(rows, METRICS, lambda it, name: [it.rankings[mode].metrics[name]])
    means = {name: rates[name].model_copy(update={"partial": True}) for name in NEVER_COUNTS}
    return Retrieval(
        metrics=rates | means,
        milliseconds=Latency.of([row.scores.rankings[mode].milliseconds for row in rows]),
    )
