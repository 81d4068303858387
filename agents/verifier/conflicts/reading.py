"""Reading a passage or a work order as statements, once."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agents.evidence import Evidence, Source
from agents.verifier import moments
from agents.verifier.conflicts import figures, grades, instructions, states
from agents.verifier.conflicts.statement import Statement, Witness
from agents.verifier.conflicts.topic import Sentence, without_amounts, without_paper_numbers
from agents.verifier.sentences import standing_alone
from agents.verifier.texts import is_titled_as_a_record
from knowledge import codes


def rules(evidence: Evidence) -> tuple[Statement, ...]:
    """Its values and instructions. Those of a work order are one day's readings and jobs."""
    if evidence.source is not Source.MANUAL:
        return ()
    return _rules(evidence.text, evidence.heading, evidence.document or "", evidence.codes)


def observations(witness: Witness) -> Iterator[Statement]:
    heading, document = witness.evidence.heading, witness.evidence.document or ""
    headed = witness.date_of_section
    when = headed or witness.written
    is_record = witness.is_record or bool(headed) or is_titled_as_a_record(witness.evidence)
    for quote, text in standing_alone(witness.evidence.text, heading):
        when = next((it.readings for it in witness.dates_in(text)), when)
        timed = tuple(each.at(moments.time_alone(text)) for each in when)
        yield from states.read(Sentence(text, quote, heading, document), timed, is_record=is_record)


def observes(witness: Witness) -> bool:
    return any(True for _ in observations(witness))


@lru_cache(maxsize=1_000)  # A plant's faults keep meeting the same passages.
def _rules(
    passage: str, heading: str, document: str, own_codes: tuple[str, ...]
) -> tuple[Statement, ...]:
    found: list[Statement] = []
    own_codes = tuple(code for code in own_codes if without_paper_numbers(code).strip())
    about = own_codes or _named(heading) or _named(passage)[:1]
    for quote, text in standing_alone(passage, heading):
        named = _named(text)
        if not own_codes:
            about = named or about  # A bulletin moves from one code to the next.
        sentence = Sentence(text, quote, heading, document, named or about)
        found += [*figures.read(sentence), *grades.read(sentence), *instructions.read(sentence)]
    return tuple(found)


def _named(text: str) -> tuple[str, ...]:
    """The codes in it. "Alarm: 95 °C" gives a level, and "SB-21" is a bulletin."""
    text = without_paper_numbers(without_amounts(text))
    numbered = codes.mentioned(text) if re.search(r"\d", text) else []
    return (*numbered, *codes.FLAG.findall(text))
