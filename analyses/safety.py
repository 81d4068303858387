"""A step is never shown without the notices that govern it."""

from collections.abc import Iterable, Iterator

from agents.evidence import Evidence
from agents.local.passage_parts import parts_of
from agents.report import Citation
from analyses.result import Mark, Point
from knowledge.search import wording


def with_warnings(points: Iterable[Point], evidence: Iterable[Evidence]) -> tuple[Point, ...]:
    """The points, with each notice once, before the first that tells or quotes a step."""
    by_id = {each.id: each for each in evidence}
    shown: dict[str | int, Point] = {}
    for place, point in enumerate(points):
        for citation in (*point.supporting, *point.contradicting):
            cited = by_id[citation.evidence_id]
            if cited.notices and _is_a_step(point.text, citation.quote, cited):
                for warning in _warnings(cited):
                    shown.setdefault(warning.text, warning)
        shown[place] = point
    return tuple(shown.values())


def _is_a_step(text: str, quote: str, evidence: Evidence) -> bool:
    quotes_one = any(step in quote or quote in step for step in parts_of(evidence).steps)
    return quotes_one or wording.is_command(text) or wording.is_advice(text)


def _warnings(evidence: Evidence) -> Iterator[Point]:
    for notice in evidence.notices:
        citation = Citation(evidence_id=evidence.id, quote=notice)
        yield Point(text=notice, supporting=(citation,), mark=Mark.WARNING)
