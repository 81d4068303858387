"""Choosing the sentence of a passage that explains the fault."""

import re

import numpy as np

from knowledge.passages import sentence_spans
from knowledge.search import encoder
from knowledge.search.candidates import Candidate
from knowledge.search.question import Question
from knowledge.search.signals import Column

MIN_WORDS = 4

_GIVES_A_CAUSE = re.compile(
    r"\b(caus(e[sd]?|ing)|because|due to|reasons?|indicates?|means|results? from"
    r"|(occurs?|happens?) (if|when))\b",
    re.IGNORECASE,
)
_STEP = re.compile(r"\d+\. ")
_MARKER = re.compile(r"(- |\d+\. |#+ +|[a-z_]+: )?")


def quote(question: Question, candidate: Candidate, weights: Column) -> str:
    passage = candidate.passage
    tokens = np.concatenate([np.empty(0, encoder.TOKEN), *candidate.windows])
    similarity = encoder.similarities(question.encoded, tokens)

    def merit(span: tuple[int, int]) -> tuple[bool, float]:
        sentence = passage.text[slice(*span)].strip()
        inside = (span[0] <= tokens["offset"]) & (tokens["offset"] < span[1])
        closeness = float(weights @ similarity[:, inside].max(axis=1, initial=0))
        states_something = not (
            len(sentence.split()) < MIN_WORDS
            or sentence.endswith((":", "?"))
            or passage.heading.endswith(sentence)
            or any(sentence in notice for notice in passage.notices)
        )
        return states_something, (
            closeness
            + 0.25 * bool(_GIVES_A_CAUSE.search(sentence))
            + 0.1 * sentence.endswith((".", "!"))
            - 0.1 * bool(_STEP.match(sentence))
        )

    best = passage.text[slice(*max(sentence_spans(passage.text), key=merit))].strip()
    return _MARKER.sub("", best, count=1)
