"""Finding the excerpts that answer a question, with a cross-encoder trained on questions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import exp
from operator import itemgetter

from agents.evidence import Evidence
from agents.verifier import vocabulary
from analyses.ask.options import options_in
from analyses.ask.question import Question, Wants
from analyses.sources.excerpts import Excerpt, excerpts_of
from analyses.sources.topic import terms_with_models
from knowledge import codes
from knowledge.history.wording import concepts
from knowledge.search import modes

PASSAGES_READ = 4

# A score is the cross-encoder's log-odds, less these,
FOR_EACH_PLACE = 0.3  # In the search's own order.
FOR_MISSING_WORDS = 8  # Times the share of the question's words that the passage lacks.
FOR_MISSING_HEAD = 3
FOR_WORDS_LEFT_OUT = 4  # Times the share that an excerpt lacks, in choosing within a passage.
FOR_AN_UNHEARD_OF_THING = 8  # One that no passage found has.
# and plus these.
FOR_THE_REPORT = 8  # A follow-up leaves unsaid what its report is about.
FOR_A_STEP = 3  # When the question asks what to do.

ANSWERS = -3.0
SCALE = 4

_DESIGNATION = re.compile(r"\b\w*(?:[^\W\d]-?\d|\w_\w)\w*")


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
    options = {each: options_in(question, each) for each in passages if _is_about(question, each)}
    able = [each for each in options if options[each]]
    scores = modes.relevance(question.topic.text, [_whole(each) for each in able])
    relevance = dict(zip(able, scores, strict=True))
    unheard_of = question.things.difference(*map(_held, passages))
    doubt = {
        each: _doubt(question, each)
        + FOR_AN_UNHEARD_OF_THING * bool(unheard_of)
        + FOR_EACH_PLACE * place
        - FOR_THE_REPORT * (each in of_the_report)
        for place, each in enumerate(able)
    }
    best = sorted(able, key=lambda each: doubt[each] - relevance[each])[:PASSAGES_READ]
    ranked = []
    for passage in best:
        own, excerpt = _best_of(question, options[passage])
        both = (own + relevance[passage]) / 2
        # A value must be tied to the subject in its own sentence; a topic may span the passage.
        score = both if question.wants is Wants.VALUE else max(both, relevance[passage])
        ranked.append((doubt[passage] - both, Candidate(excerpt, score - doubt[passage])))
    return [candidate for _, candidate in sorted(ranked, key=itemgetter(0))]


def _best_of(question: Question, excerpts: Sequence[Excerpt]) -> tuple[float, Excerpt]:
    scores = modes.relevance(question.topic.text, [_titled(each) for each in excerpts])
    if question.asks_what_to_do:
        scores = [s + FOR_A_STEP * it.is_step for s, it in zip(scores, excerpts, strict=True)]
    own = dict(zip(excerpts, scores, strict=True))
    missing = {each: _share_missing(question, terms_with_models(each.text)) for each in excerpts}
    best = max(excerpts, key=lambda each: own[each] - FOR_WORDS_LEFT_OUT * missing[each])
    return own[best], best


def _is_about(question: Question, passage: Evidence) -> bool:
    """Whether it names every part, code and designation that the question does."""
    text, asked, held = _whole(passage), question.topic.text, _held(passage)
    for code in question.topic.codes:
        is_its_own = any(codes.same_code(code, each) for each in passage.codes)
        if not (is_its_own or concepts(code) <= held):
            return False
        asked = asked.replace(code, "")
    parts = [word for word in vocabulary.words(asked) if word in vocabulary.PARTS]
    return concepts(" ".join(_DESIGNATION.findall(asked))) <= held and all(
        concepts(part) <= held or vocabulary.PARTS[part] in vocabulary.terms(text) for part in parts
    )


def _doubt(question: Question, passage: Evidence) -> float:
    held = _held(passage)
    lacks_head = bool(question.terms & concepts(question.head) - held)
    return FOR_MISSING_WORDS * _share_missing(question, held) + FOR_MISSING_HEAD * lacks_head


def _share_missing(question: Question, held: frozenset[str]) -> float:
    return len(question.terms - held) / max(len(question.terms), 1)


def _titled(excerpt: Excerpt) -> str:
    return f"{', '.join(excerpt.evidence.heading.split(' > ')[-2:])}. {excerpt.text}"


def _whole(passage: Evidence) -> str:
    return f"{passage.heading}. {' '.join(each.text for each in excerpts_of(passage))}"


def _held(passage: Evidence) -> frozenset[str]:
    return terms_with_models(f"{passage.document} {_whole(passage)}")
