"""Finding the excerpts that answer a question, with a cross-encoder trained on questions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import exp

from agents.evidence import Evidence
from agents.local.passage_parts import parts_of
from agents.verifier import vocabulary
from analyses.ask.question import Question, Wants
from analyses.excerpts import Excerpt, excerpts_of
from knowledge import codes
from knowledge.history.wording import concepts
from knowledge.readers.tables import SEPARATOR
from knowledge.search import modes, wording

PASSAGES_READ = 4
EXCERPTS_READ = 8  # Of each.

# A score is the cross-encoder's log-odds, less these.
FOR_EACH_PLACE = 0.3  # In the search's own order.
FOR_MISSING_WORDS = 8  # Times the share of the question's words that the passage lacks.
FOR_MISSING_HEAD = 3
FOR_THE_REPORT = -4  # A follow-up leaves unsaid what its report is about.
ANSWERS = -2.0
SCALE = 4

_DESIGNATION = re.compile(r"\w*(?:[^\W\d]\d|\w_\w)\w*")
_COLUMNS = {Wants.CAUSE: concepts("cause reason"), Wants.STEPS: concepts("remedy action solution")}


@dataclass(frozen=True)
class Candidate:
    excerpt: Excerpt
    score: float

    @property
    def answers(self) -> bool:
        return self.score >= ANSWERS

    @property
    def chance(self) -> float:
        return 1 / (1 + exp((ANSWERS - self.score) / SCALE))


def candidates(
    question: Question, passages: Sequence[Evidence], of_the_report: Collection[Evidence] = ()
) -> list[Candidate]:
    """The best excerpt of each of the best passages, best first."""
    options = {each: _options(question, each) for each in passages if _is_about(question, each)}
    able = [each for each in options if options[each]]
    relevance = dict(zip(able, _relevance(question, [_whole(it) for it in able]), strict=True))
    handicap = {
        each: _doubt(question, each)
        + FOR_EACH_PLACE * place
        + FOR_THE_REPORT * (each in of_the_report)
        for place, each in enumerate(able)
    }
    best = sorted(able, key=lambda each: handicap[each] - relevance[each])[:PASSAGES_READ]
    excerpts = [excerpt for each in best for excerpt in options[each]]
    scores = _relevance(question, [f"{_title(it.evidence)}. {it.text}" for it in excerpts])
    found: dict[Evidence, Candidate] = {}
    for excerpt, own in sorted(zip(excerpts, scores, strict=True), key=lambda pair: -pair[1]):
        passage = excerpt.evidence
        # A value must be tied to the subject in its own sentence; a topic may span the passage.
        score = (own + relevance[passage]) / 2
        score = score if question.wants is Wants.VALUE else max(score, relevance[passage])
        found.setdefault(passage, Candidate(excerpt, score - handicap[passage]))
    return sorted(found.values(), key=lambda each: -each.score)


def _is_about(question: Question, passage: Evidence) -> bool:
    """Whether it names every part, code and designation that the question does."""
    text, asked = _whole(passage), question.topic.text
    parts = [word for word in vocabulary.words(asked) if word in vocabulary.PARTS]
    terms, loose = vocabulary.terms(text), concepts(text)
    for code in question.topic.codes:
        if any(codes.same_code(code, it) for it in (*passage.codes, *codes.mentioned(text))):
            asked = asked.replace(code, "")
    return concepts(" ".join(_DESIGNATION.findall(asked))) <= loose and all(
        vocabulary.PARTS[part] in terms or concepts(part) <= loose for part in parts
    )


def _doubt(question: Question, passage: Evidence) -> float:
    held = concepts(f"{passage.document} {_whole(passage)}")
    missing = question.terms - held
    lacks_head = bool(missing & concepts(question.head))
    share = len(missing) / max(len(question.terms), 1)
    return FOR_MISSING_WORDS * share + FOR_MISSING_HEAD * lacks_head


def _options(question: Question, passage: Evidence) -> list[Excerpt]:
    """Its excerpts of the kind wanted, those that share the most words first."""
    options = [_cut_to_the_question(question, each) for each in excerpts_of(passage)]
    if question.wants is Wants.VALUE:
        options = [each for each in options if question.values_in(each.text)]
    elif question.wants is Wants.CAUSE:
        causes = [each for each in options if wording.NAMES_THE_CAUSE.search(each.text)]
        options = causes or options
    elif question.wants is Wants.STEPS:
        steps = parts_of(passage).steps
        options = [each for each in options if each.quote in steps] or options
    return sorted(options, key=lambda it: -len(question.terms & concepts(it.text)))[:EXCERPTS_READ]


def _cut_to_the_question(question: Question, excerpt: Excerpt) -> Excerpt:
    """A row keeps its key and the cells that bear on the question, if any column is named."""
    if not excerpt.is_row:
        return excerpt
    key, *cells = excerpt.text.split(SEPARATOR)
    model = question.topic.machine.model if question.topic.machine else ""
    asked = concepts(f"{question.topic.text} {model}") | _COLUMNS.get(question.wants, frozenset())
    columns = {cell: concepts(cell.partition(": ")[0]) for cell in cells if ": " in cell}
    common = frozenset.intersection(*columns.values()) if len(columns) > 1 else frozenset()
    if not any((names - common) & asked for names in columns.values()):
        return excerpt
    kept = [cell for cell in cells if (concepts(cell) - common) & asked]
    return replace(excerpt, text=SEPARATOR.join([key, *kept]))


def _relevance(question: Question, texts: Sequence[str]) -> list[float]:
    if not texts:
        return []
    pairs = [(question.topic.text, text) for text in texts]
    return [float(it) for it in modes.reranker().predict(pairs, 8, show_progress_bar=False)]


def _title(passage: Evidence) -> str:
    return ", ".join(passage.heading.split(" > ")[-2:])


def _whole(passage: Evidence) -> str:
    return f"{passage.heading}. {' '.join(each.text for each in excerpts_of(passage))}"
