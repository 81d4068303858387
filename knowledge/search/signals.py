"""What is measured between a question and each candidate.

Every signal has a fixed scale rather than one relative to the other candidates, so the same
weights serve a library of a dozen passages and one of a million.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from knowledge import codes
from knowledge.search import encoder
from knowledge.search.candidates import Candidate
from knowledge.search.postings import Postings
from knowledge.search.question import Question
from knowledge.search.terms import terms

Column = NDArray[np.float64]
Signals = dict[str, Column]

MAX_TOKEN_WEIGHT = 5.0  # A word that no manual holds is as likely a name as a symptom.

EXPLAINING = re.compile(
    r"\b(caus(?=e|ing)|because|due to|check|make sure|ensure|verify|indicat(?=e|i)|likely|probably"
    r"|try\b|occur|happen|otherwise|results? in|fix|solution|problem|issue|fail|error"
    r"|may\b|might|if\b)"
)
_CHANGELOG = re.compile(r"change ?log|changes|release notes|migration|history", re.IGNORECASE)


def measure(question: Question, candidates: Sequence[Candidate], postings: Postings) -> Signals:
    passages = [candidate.passage for candidate in candidates]
    grades = np.array(
        [max((codes.match(question.code, it) for it in p.codes), default=0) for p in passages]
    )
    weights = token_weights(question, postings)
    code_words = _bm25(question.code_terms, candidates, postings)
    columns = {
        "code": (grades > 0) & (grades == grades.max()),
        "related_code": grades > 0,
        "other_code": [codes.about_another_code(question.code, p.codes) for p in passages],
        "code_words": code_words,
        "code_phrase": [
            _pairs_held(question.code_terms, p.text) if words else 0
            for p, words in zip(passages, code_words, strict=True)
        ],
        "bm25": _bm25(question.terms, candidates, postings),
        "vector": [candidate.cosine for candidate in candidates],
        "tokens": [_token_match(question, candidate, weights) for candidate in candidates],
        "explains": [log1p(len(set(EXPLAINING.findall(p.text.lower())))) for p in passages],
        "length": [log(len(p.text) / 500) for p in passages],
        "changelog": [bool(_CHANGELOG.search(f"{p.document.name} {p.heading}")) for p in passages],
    }
    return {name: np.array(column, float) for name, column in columns.items()}


def token_weights(question: Question, postings: Postings) -> Column:
    """How much each token of the question counts: its word's rarity, summing to one."""
    rarity = [
        min(max(map(postings.idf, terms(word)), default=0), MAX_TOKEN_WEIGHT)
        for word in question.encoded.words
    ]
    return np.array(rarity) / (sum(rarity) or 1)


def _token_match(question: Question, candidate: Candidate, weights: Column) -> float:
    """Late interaction: each token of the question meets its closest one in the best window."""
    closest = (encoder.similarities(question.encoded, it).max(axis=1) for it in candidate.windows)
    return max((float(weights @ similarity) for similarity in closest), default=0)


def _bm25(wanted: list[str], candidates: Sequence[Candidate], postings: Postings) -> list[float]:
    """As a share of the most that these terms could score."""
    rarity = postings.rarity(wanted)
    scores, most = postings.bm25(rarity), sum(rarity.values()) or 1
    return [scores.get(candidate.passage.pk, 0) / most for candidate in candidates]


def _pairs_held(message: list[str], text: str) -> float:
    pairs = set(pairwise(message))
    return len(pairs.intersection(pairwise(terms(text)))) / len(pairs) if pairs else 0
