"""What the Verifier reads of a piece of evidence, and what that text alone shows."""

import re

from agents.evidence import Evidence
from agents.verifier.quoting import is_whole_quote
from knowledge.injection import addresses_an_ai

_RECORD = re.compile(
    r"(?<![a-z])(?:(?:work.order|inspection|report|log|audit|handover|survey)s?|minutes|findings)"
    r"(?![a-z])",
    re.IGNORECASE,
)


def texts_of(evidence: Evidence) -> list[str]:
    """The passage under its headings, which it may repeat as its first line; then its notices."""
    headings = evidence.heading.split(" > ")
    body = evidence.text.removeprefix(f"{headings[-1]}\n")
    return ["\n\n".join([*headings, body]), *evidence.notices]


def is_injected(evidence: Evidence) -> bool:
    return evidence.injected or addresses_an_ai("\n\n".join(texts_of(evidence)))


def is_quoted(text: str, evidence: Evidence) -> bool:
    """Whether a claim with this text would pass as a quote, with no model to read it."""
    return is_whole_quote(text, texts_of(evidence))


def is_titled_as_a_record(evidence: Evidence) -> bool:
    """Whether its document's name or first heading says that it tells what happened."""
    return bool(_RECORD.search(f"{evidence.heading.partition(' > ')[0]} {evidence.document}"))
