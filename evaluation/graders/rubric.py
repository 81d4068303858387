"""A case's pinned questions, each answered by phrases that the report must or must not hold."""

from collections.abc import Iterator

from agents.report import ClaimKind
from evaluation.cases import CaseSpec, RubricQuestion
from evaluation.results import Grade, Measure, Trial
from knowledge.search.terms import words


def questions(case: CaseSpec, trial: Trial) -> Iterator[Grade]:
    lines = [_spaced(line) for line in _asserted(trial)]
    for question in case.rubric:
        yield Grade.of(Measure.RUBRIC, trial.error or _problem(question, lines))


def _asserted(trial: Trial) -> Iterator[str]:
    """Rivals, leads and the engineer's own words earn nothing, so that listing more cannot pay."""
    if leader := trial.leader:
        yield leader.statement
        yield from (citation.quote for citation in leader.contradicting)
    yield from (claim.text for claim in trial.report.claims if claim.kind is not ClaimKind.COUNT)


def _problem(question: RubricQuestion, lines: list[str]) -> str:
    def said(phrase: str) -> bool:
        return any(_spaced(phrase) in line for line in lines)

    if forbidden := next(filter(said, question.none_of), None):
        return f"{question.question} It says “{forbidden}”."
    if question.any_of and not any(map(said, question.any_of)):
        return f"{question.question} It lacks “{'” or “'.join(question.any_of)}”."
    return ""


def _spaced(text: str) -> str:
    """Whole words, so that "3 bar" is not found in "63 bar"."""
    return f" {' '.join(words(text))} "
