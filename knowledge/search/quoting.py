"""Choosing the sentence of a passage that explains the fault."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knowledge.models import Passage
from knowledge.passages import sentence_spans
from knowledge.readers.tables import SEPARATOR
from knowledge.search import tokens, wording
from knowledge.search.candidates import Candidate
from knowledge.search.judging import fitted, weigh
from knowledge.search.postings import Postings
from knowledge.search.question import Question
from knowledge.search.signals import Signals, token_weights

MIN_WORDS = 4
FULL_WORDS = 12

_CAUSE_LABEL = re.compile(r"\b(causes?|reasons?)\b", re.IGNORECASE)
_REMEDY_LABEL = re.compile(r"\b(remed|action|fix|check|step|what to do)", re.IGNORECASE)
_THRESHOLD = re.compile(r"\b(above|below|than|exceeds?|limit of) \d")  # Restates the alarm.
_ADVICE = re.compile(r"(Please|Try|Check|Ensure|Make sure|Verify|Inspect|Replace|Contact|See)\b")
_MARKER = re.compile(r"\s*(?:- |\d+\. |#+ +)?(?:(?P<label>[a-z_]+|[\w ]{0,12}[Cc]auses?): )?")


@dataclass(frozen=True, slots=True)
class _Statement:
    text: str
    start: int
    label: str  # The column, key or one-word subheading that it stands under.


def quote(question: Question, candidate: Candidate, postings: Postings) -> str:
    texts, signals = quotable(question, candidate, postings)
    return texts[int(weigh(signals, fitted().quote).argmax())]


def quotable(
    question: Question, candidate: Candidate, postings: Postings
) -> tuple[list[str], Signals]:
    """The sentences that could be quoted, and what speaks for each."""
    passage = candidate.passage
    statements = list(_statements(passage.text))
    statements = (
        [it for it in statements if _CAUSE_LABEL.search(it.label)]
        or [it for it in statements if _tells_something(it.text, passage)]
        or statements[-1:]
        or [_Statement(passage.text, 0, "")]
    )
    texts = [it.text for it in statements]
    stored = np.concatenate([np.empty(0, tokens.STORED), *candidate.windows])
    similarity = tokens.cosines(question.encoded.tokens, stored)
    offsets, weights = stored["start"], token_weights(question, postings)
    spans = [(it.start <= offsets) & (offsets < it.start + len(it.text)) for it in statements]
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
        "step": [bool(_REMEDY_LABEL.search(it.label)) for it in statements],
        "advice": [bool(_ADVICE.match(text)) for text in texts],
    }
    return texts, {name: np.array(column, float) for name, column in columns.items()}


def _statements(text: str) -> Iterator[_Statement]:
    """Its sentences, a table's cells apart, without list markers and labels."""
    subheading = ""
    for start, sentence, column in _sentences(text):
        marker = _MARKER.match(sentence)
        skipped = marker.end() if marker else 0
        own = marker and marker["label"]
        step = (
            "step" if wording.STEP.match(sentence) and not _CAUSE_LABEL.search(subheading) else ""
        )
        if said := sentence[skipped:].rstrip():
            if len(said.split()) <= 2 and not (skipped or column or said.endswith(".")):
                subheading = said
            else:
                yield _Statement(said, start + skipped, column or own or step or subheading)


def _sentences(text: str) -> Iterator[tuple[int, str, str]]:
    """Each with its start and, in a table's row, its column's name."""
    header = re.search(rf"^.*{re.escape(SEPARATOR)}.*\n(?=.*{re.escape(SEPARATOR)})", text, re.M)
    cells = [(0, text[: header.start() if header else None], "")]
    if header:
        start, names = header.end(), header[0].strip("\n").split(SEPARATOR)
        for column, cell in enumerate(text[start:].split(SEPARATOR)):
            cells.append((start, cell, "".join(names[column : column + 1]) or " "))
            start += len(cell) + len(SEPARATOR)
    for offset, cell, name in cells:
        for start, end in sentence_spans(cell):
            yield offset + start, cell[start:end], name


def _tells_something(text: str, passage: Passage) -> bool:
    """Whether it is more than a heading, a lead-in, a fragment or a safety notice."""
    return not (
        len(text.split()) < MIN_WORDS
        or text.endswith((":", "?"))
        or text in passage.heading
        or any(text in notice for notice in passage.notices)
    )
