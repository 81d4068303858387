"""Two runs side by side, on the cases that both ran unchanged."""

from dataclasses import dataclass
from functools import cached_property

from evaluation.models import CaseResult, EvalRun
from evaluation.results import DEFAULT_RANKING, Measure, Scores
from evaluation.summary import Summary


@dataclass(frozen=True)
class Change:
    before: CaseResult
    after: CaseResult
    gained: list[str]
    lost: list[str]


class Comparison:
    def __init__(self, earlier: EvalRun, later: EvalRun) -> None:
        self.earlier, self.later = earlier, later
        by_id = {result.case.id: result for result in earlier.scored()}
        self.pairs = [
            (twin, result)
            for result in later.scored()
            if (twin := by_id.get(result.case.id)) and twin.case == result.case
        ]
        self.before = Summary.of([before for before, _ in self.pairs])
        self.after = Summary.of([after for _, after in self.pairs])

    @cached_property
    def changes(self) -> list[Change]:
        """The cases that moved, those that lost something first."""
        changes = []
        for before, after in self.pairs:
            old, new = _points(before.scores), _points(after.scores)
            both = [name for name in new if name in old]
            gained = [name for name in both if new[name] > old[name]]
            lost = [name for name in both if new[name] < old[name]]
            if gained or lost:
                changes.append(Change(before, after, gained, lost))
        return sorted(changes, key=lambda change: not change.lost)

    @property
    def setup_changes(self) -> list[tuple[str, str, str]]:
        old, new = self.earlier.setup, self.later.setup
        rows = [(name, old.get(name, ""), new.get(name, "")) for name in sorted(old | new)]
        return [row for row in rows if row[1] != row[2]]


def _points(scores: Scores) -> dict[str, float]:
    points: dict[str, float] = {it.label: sum(scores.on(it)) for it in Measure if scores.on(it)}
    if ranking := scores.rankings.get(DEFAULT_RANKING):
        points["recall@3"] = ranking.metrics["recall@3"]
    return points
