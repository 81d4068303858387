"""Summaries arranged for reading. The run's page, the comparison and the command show these."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agents.status import Status
from evaluation.rates import Rate
from evaluation.results import METRICS, Family, Measure
from evaluation.summary import CONFIDENCE_BANDS, HEADLINES, Spending, Summary


class Row(NamedTuple):
    label: str
    rates: list[Rate | None]  # One for each summary; None where it was not scored.


def rate_tables(*summaries: Summary) -> dict[str, list[Row]]:
    tables = {
        family.value: [
            Row(measure.label, [each.measures.get(measure) for each in summaries])
            for measure in Measure
            if measure.family is family
        ]
        for family in Family
    }
    tables["Outcomes"] = [
        Row(status.value, [each.share_ending(status) for each in summaries])
        for status in Status
        if any(status in each.statuses for each in summaries)
    ]
    tables["Right, by the confidence shown"] = [
        Row(band, [each.calibration.get(band) for each in summaries])
        for band in CONFIDENCE_BANDS.values()
    ]
    return {title: rows for title, rows in tables.items() if any(any(row.rates) for row in rows)}


def retrieval_tables(*summaries: Summary) -> dict[str, list[Row]]:
    """A table for each search mode that all of them measured."""
    return {
        f"Search, {mode}": [
            Row(name, [each.retrieval[mode].metrics[name] for each in summaries])
            for name in METRICS
        ]
        for mode, _ in summaries[0].modes
        if all(mode in each.retrieval for each in summaries)
    }


def group_rows(groups: Mapping[str, Summary]) -> list[Row]:
    return [
        Row(name, [*map(summary.measures.get, HEADLINES), summary.recall])
        for name, summary in groups.items()
    ]


def spending_rows(*summaries: Summary) -> list[Sequence[str]]:
    columns = [_spending(each.spending) for each in summaries if each.spending]
    labels = columns[0] if columns else {}
    return [[label, *(column[label] for column in columns)] for label in labels]


def _spending(spending: Spending) -> dict[str, str]:
    return {
        "Tool calls a case": f"{spending.tool_calls:g}",
        "Model calls a case": f"{spending.model_calls:g}",
        "Of those, answered from the cache": f"{spending.cached_calls:g}",
        "Tokens a case": f"{spending.tokens:,.0f}",
        "Cost of all cases": "unknown" if spending.cost is None else f"${spending.cost:,.4f}",
        "Time a case, p50": f"{spending.milliseconds.p50:,.0f} ms",
        "Time a case, p95": f"{spending.milliseconds.p95:,.0f} ms",
    }
