"""One search, from the query to the hits."""

import numpy as np

from knowledge import codes
from knowledge.search import encoder, modes
from knowledge.search.candidates import gather
from knowledge.search.judging import fitted, judge
from knowledge.search.postings import Postings
from knowledge.search.question import Question
from knowledge.search.quoting import quote
from knowledge.search.signals import Signals, measure, token_weights
from knowledge.search.terms import terms, words
from knowledge.search.values import Decline, Hit, Mode, Query, Results

LEAST_READABLE = 0.5  # The share of a description's letters that are in words we can read.


def search(query: Query, mode: Mode | None = None, limit: int = 10) -> Results:
    question = Question.of(query)
    candidates, postings = gather(query, question, limit)
    if not candidates:
        return Results([], Decline.WEAK_MATCH if postings.passages else Decline.NO_DOCUMENTS)
    passages = [candidate.passage for candidate in candidates]
    signals = measure(question, candidates, postings)
    judgement = judge(passages, signals, bool(question.code), fitted())
    scores = modes.scores(mode, question.text, passages, signals) if mode else judgement.scores
    order = [at for at in np.argsort(-scores, kind="stable") if not mode or scores[at] > 0]
    weights = token_weights(question, postings)
    hits = [
        Hit(
            passage=passages[at],
            rank=rank,
            score=float(scores[at]),
            signals={name: float(column[at]) for name, column in signals.items()},
            confidence=float(judgement.confidence[at]),
            quote=quote(question, candidates[at], weights),
            corroborated_by=tuple(passages[ally] for ally in judgement.allies[at]),
        )
        for rank, at in enumerate(order[:limit], 1)
    ]
    leader = next((at for at in order if not passages[at].injected), None)
    readable = _is_readable(query.text, question, postings)
    if leader is not None and judgement.confidence[leader] >= fitted().least_confidence:
        if readable or signals["related_code"][leader] or signals["code_phrase"][leader]:
            return Results(hits)
    return Results(hits, _why_not(question, signals, readable))


def warm_up(everything: bool = False) -> None:
    """Loads the encoder, and with `everything` the model that only the rerank mode uses."""
    encoder.encode_query("warm up")
    if everything:
        modes.reranker()


def _why_not(question: Question, signals: Signals, readable: bool) -> Decline:
    seen = signals["related_code"].any() or signals["code_phrase"].max() > 0.5
    if codes.parse(question.code).numbers and not seen:
        return Decline.CODE_UNKNOWN
    return Decline.WEAK_MATCH if readable else Decline.UNREADABLE_LANGUAGE


def _is_readable(text: str, question: Question, postings: Postings) -> bool:
    """Whether most of it is words that the encoder, the manuals or the vocabulary know."""
    known = {*postings.entries, *(term for phrase in question.synonyms for term in phrase)}
    spelt = [word for word in words(text) if word.isalpha()]
    unread = [it for it in spelt if not (encoder.knows(it) or known.issuperset(terms(it)))]
    return len("".join(unread)) <= (1 - LEAST_READABLE) * len("".join(spelt))
