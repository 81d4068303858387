"""Choosing the sentence of a passage that explains the fault."""

import re

import numpy as np

from knowledge.models import Passage
from knowledge.search import tokens, wording
from knowledge.search.candidates import Candidate
from knowledge.search.judging import fitted, weigh
from knowledge.search.postings import Postings
from knowledge.search.question import Question
from knowledge.search.signals import Signals, token_weights
from knowledge.search.statements import Statement, statements

MIN_WORDS = 4
FULL_WORDS = 12

_THRESHOLD = re.compile(r"\b(above|below|than|exceeds?|limit of) \d")  # Restates the alarm.
_ADVICE = re.compile(r"(Please|Try|Check|Ensure|Make sure|Verify|Inspect|Replace|Contact|See)\b")


def quote(question: Question, candidate: Candidate, postings: Postings) -> str:
    texts, signals = quotable(question, candidate, postings)
    return texts[int(weigh(signals, fitted().quote).argmax())]


def quotable(
    question: Question, candidate: Candidate, postings: Postings
) -> tuple[list[str], Signals]:
    """The sentences that could be quoted, and what speaks for each."""
    passage = candidate.passage
    said = [it for it in statements(passage.text) if not _is_aside(it.text, passage)]
    options = (
        [it for it in said if it.is_cause]
        or [it for it in said if len(it.text.split()) >= MIN_WORDS]
        or said
        or [Statement(passage.text.rpartition("\n")[2], 0)]
    )
    texts = [it.text for it in options]
    stored = np.concatenate([np.empty(0, tokens.STORED), *candidate.windows])
    similarity = tokens.cosines(question.encoded.tokens, stored)
    offsets, weights = stored["start"], token_weights(question, postings)
    spans = [(it.start <= offsets) & (offsets < it.start + len(it.text)) for it in options]
    closeness = np.array([weights @ similarity[:, it].max(axis=1, initial=0) for it in spans])
    places = np.arange(len(texts))
    entry = bool(passage.codes or wording.STEP.search(passage.text))  # One fault's own.
    columns = {
        "closeness": closeness,
        "closeness_in_entry": closeness * entry,
        "after_closest": (places == closeness.argmax() + 1) * entry,
        "early": 1 / (1 + places),
        "cause": [bool(wording.GIVES_A_CAUSE.search(text)) for text in texts],
        "names_cause": [entry and bool(wording.NAMES_THE_CAUSE.search(text)) for text in texts],
        "threshold": [bool(_THRESHOLD.search(text)) for text in texts],
        "whole": [text.endswith((".", "!")) for text in texts],
        "full": [min(len(text.split()) / FULL_WORDS, 1) for text in texts],
        "step": [it.is_remedy for it in options],
        "advice": [bool(_ADVICE.match(text)) for text in texts],
    }
    return texts, {name: np.array(column, float) for name, column in columns.items()}


def _is_aside(text: str, passage: Passage) -> bool:
    """Whether it is a heading, a lead-in or part of a safety notice."""
    return (
        text.endswith((":", "?"))
        or text in passage.heading
        or any(text in notice for notice in passage.notices)
    )
