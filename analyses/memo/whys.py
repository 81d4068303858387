"""Asking why of each cause in turn, for as long as a source gives the cause of that cause."""

import re
from collections.abc import Iterator

from agents.evidence import Evidence
from agents.report import Citation
from agents.tools.repairs import says_something
from agents.verifier import vocabulary
from analyses.excerpts import excerpts_of
from analyses.gathering import Gatherer
from analyses.result import Point
from analyses.topic import Topic
from knowledge.history.wording import concepts
from knowledge.models import Machine

DEPTH = 5
PASSAGES = 8
RECORDS = 5
LEAST_SHARED = 0.75  # Of a cause's words, for it to be the effect that a source explains.

_BECAUSE = re.compile(
    r"\b(?:caused by|causes? (?:is|are)|cause[:.]|due to|because(?: of)?|results? from) ", re.I
)
_LEADS_TO = re.compile(r"(?<!\bthe)(?<!\ba) (?:causes|leads to|results in) ", re.IGNORECASE)
_POINTS_BACK = re.compile(r"(?:it|this|that|the(?: \w+){0,2} )?\s*(?:is(?: \w+){0,2})?\s*", re.I)
_ELABORATION = re.compile(r"[,;.] | \| | (?:that|which|where|so|when|after|during|from) ")
_DENIED = re.compile(r"\b(?:not|never|rarely)(?: \w+)? $|n['’]t $", re.IGNORECASE)


def chain(first: Point, machine: Machine | None, gatherer: Gatherer) -> list[Point]:
    links = [Point(text=first.text, supporting=first.supporting[:1], mark=first.mark)]
    cause = parts[1] if (parts := _effect_and_cause(first.text)) else first.text
    while len(links) < DEPTH:
        topic = Topic(_ELABORATION.split(cause)[0].rstrip("."), machine, ())
        told = {link.supporting[0].quote for link in links}
        behind = (it for it in _explanations(topic, gatherer) if it[0].quote not in told)
        if not (found := next(behind, None)):
            break
        citation, text, cause = found
        links.append(Point(text=text, label=f"Why {topic.text}?", supporting=(citation,)))
    return links


def _explanations(topic: Topic, gatherer: Gatherer) -> Iterator[tuple[Citation, str, str]]:
    """Each statement that gives a cause of the topic, with that cause."""
    wanted = concepts(topic.text)
    parts = {vocabulary.PARTS[it] for it in vocabulary.words(topic.text) if it in vocabulary.PARTS}
    if len(wanted) < 2:
        return
    for source in (*gatherer.passages(topic, PASSAGES), *gatherer.records(topic, RECORDS)):
        for quote, text, effect, cause in _causal(source) if source.trust.can_prove_a_cause else ():
            if (
                len(wanted & concepts(effect)) >= LEAST_SHARED * len(wanted)
                and parts <= vocabulary.terms(effect)
                and not wanted <= concepts(cause)
            ):
                yield Citation(evidence_id=source.id, quote=quote), text, cause


def _causal(source: Evidence) -> Iterator[tuple[str, str, str, str]]:
    """The quote, the text to show, the effect and the cause, of each causal statement."""
    before = source.heading.rpartition(" > ")[2]
    for excerpt in excerpts_of(source):
        if source.records:
            if says_something((record := source.records[0]).cause):
                yield record.cause, excerpt.text, record.problem, record.cause
        elif parts := _effect_and_cause(excerpt.text):
            effect, cause = parts
            yield (
                excerpt.quote,
                excerpt.text,
                before if _POINTS_BACK.fullmatch(effect) else effect,
                cause,
            )
        before = f"{source.heading.rpartition(' > ')[2]} {excerpt.text}"


def _effect_and_cause(sentence: str) -> tuple[str, str] | None:
    if found := _BECAUSE.search(sentence):
        effect, cause = sentence[: found.start()], sentence[found.end() :]
    elif found := _LEADS_TO.search(sentence):
        cause, effect = sentence[: found.start()], sentence[found.end() :]
    else:
        return None
    return None if _DENIED.search(f"{sentence[: found.start()].rstrip()} ") else (effect, cause)
