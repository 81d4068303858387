"""The history answers for the past, the documents for the rest, and a model only if verified."""

from collections.abc import Sequence

from django.utils import timezone

from agents.evidence import Evidence
from agents.fault import Fault
from agents.llm import guards
from agents.report import Claim, ClaimKind, Report
from agents.verifier import verify
from analyses.ask import follow_up, reading, recalling
from analyses.ask.composing import compose, weighed
from analyses.ask.question import Question, Wants
from analyses.ask.reading import Candidate
from analyses.consulting import Consultation, Suggestion
from analyses.inquiry import Inquiry
from analyses.result import Mark, Point, Result, Section, Style
from analyses.safety import with_warnings
from analyses.sources.excerpts import Excerpt
from analyses.sources.gathering import Gatherer
from knowledge.search import spelling

PASSAGES = 12
LEADS = 3
NOTHING = "Nothing found: the sources do not answer this."
UNVERIFIED = "Nothing found but in a source that nobody has verified."
NEXT = "Try the manual's own words, widen the filters, or add the document that would say."


def answer(inquiry: Inquiry) -> Result:
    gatherer, incident = Gatherer(inquiry), inquiry.incident
    topic = gatherer.topic(spelling.repair(inquiry.subject, ()))
    topic = follow_up.in_context(topic, incident) if incident else topic
    question = Question.of(topic)
    recalls = question.is_about_the_past and question.wants is not Wants.CAUSE
    if recalls and (points := recalling.recall(question, gatherer)):
        return _answered(points, gatherer, ["Answered from the maintenance history."])
    cited = follow_up.passages_of(incident, gatherer) if incident else []
    passages = list(dict.fromkeys([*cited, *gatherer.passages(topic, PASSAGES)]))
    found = reading.candidates(question, passages, cited)
    consultation = Consultation("ask")
    points = _from_documents(question, passages, found, consultation)
    if not points and question.wants not in (Wants.FACT, Wants.DATE):
        points = recalling.from_experience(question, gatherer)
    if points:
        return _answered(points, gatherer, consultation.remarks)
    return _unanswered(found, gatherer, consultation.remarks)


def _from_documents(
    question: Question, passages: list[Evidence], found: list[Candidate], model: Consultation
) -> list[Point]:
    sound = [it for it in found if it.answers and it.excerpt.evidence.trust.can_prove_a_cause]
    suggested = model.suggest([{"question": question.topic.text}], passages)
    if suggested == []:
        return []  # A model is better than the cross-encoder at seeing that an answer is missing.
    if suggested and _is_sound(question, suggested):
        points = [Point(text=each.text, supporting=each.citations) for each in suggested]
        return weighed(points, question, _as_candidate(suggested[0], found), sound)
    if suggested:
        model.remarks.append("Its answer did not pass, so this is the local engine's.")
    return compose(question, sound) if sound else []


def _is_sound(question: Question, suggested: Sequence[Suggestion]) -> bool:
    """All of it or none, because a procedure with one step struck is worse than the manual's."""
    claims = [
        Claim(kind=ClaimKind.DOCUMENTATION, text=each.text, citations=each.citations)
        for each in suggested
    ]
    sources = [source for each in suggested for source in each.sources]
    statements = (guards.Statement(c, it.sources) for c, it in zip(claims, suggested, strict=True))
    fault = Fault(machine="", day=timezone.localdate())
    return (
        (question.wants is not Wants.VALUE or any(question.values_in(it.text) for it in suggested))
        and not any(reason for each in statements for reason in guards.of_wording(each))
        and verify(fault, Report(claims=tuple(claims)), sources).passed
    )


def _as_candidate(suggestion: Suggestion, found: Sequence[Candidate]) -> Candidate:
    """A passage that only the model chose counts as one that barely answers."""
    source = suggestion.sources[0]
    score = max([reading.ANSWERS, *(it.score for it in found if it.excerpt.evidence == source)])
    return Candidate(Excerpt(source, suggestion.citations[0].quote, suggestion.text), score)


def _answered(points: list[Point], gatherer: Gatherer, remarks: list[str]) -> Result:
    shown = with_warnings(points, gatherer.evidence)
    style = Style.QUOTED if len(points) == 1 else Style.LIST
    section = Section(title="Answer", points=shown, style=style)
    return Result.of([section], gatherer.evidence, remarks=[*remarks, *gatherer.remarks])


def _unanswered(found: list[Candidate], gatherer: Gatherer, remarks: list[str]) -> Result:
    leads = [
        Point(
            text=each.excerpt.readable,
            supporting=(each.excerpt.citation,),
            mark=Mark.of_source(each.excerpt.evidence),
        )
        for each in found[:LEADS]
    ]
    section = Section(
        title="The closest passages, as leads and not as an answer",
        points=with_warnings(leads, gatherer.evidence),
        is_finding=False,
    )
    summary = UNVERIFIED if leads and found[0].answers and leads[0].mark else NOTHING
    return Result.of([section], gatherer.evidence, summary, [*remarks, *gatherer.remarks, NEXT])
