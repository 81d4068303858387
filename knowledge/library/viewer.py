"""What the viewer shows of a document's text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from knowledge.library import marking
from knowledge.library.marking import Run, Span
from knowledge.models import Document
from knowledge.models.documents import DocumentPage

PART_CHARS = 30_000  # A format without pages is shown a part at a time.
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")


@dataclass(frozen=True)
class Paragraph:
    runs: list[Run]
    is_heading: bool


@dataclass(frozen=True)
class Match:
    page: int
    at: int
    runs: list[Run]


@dataclass(frozen=True)
class Part:
    number: int
    count: int
    paragraphs: list[Paragraph]

    @property
    def previous_at(self) -> int:
        return (self.number - 2) * PART_CHARS

    @property
    def next_at(self) -> int:
        return self.number * PART_CHARS


def part_at(page: DocumentPage, at: int, spans: Sequence[Span]) -> Part:
    """The part that holds the offset, and the whole of a span that starts there."""
    text = page.text
    count = max(1, ceil(len(text) / PART_CHARS))
    index = min(at // PART_CHARS, count - 1)
    focus = next((span for span in spans if span[0] == at), None)
    start = _line_start(text, index * PART_CHARS)
    end = _line_start(text, (index + 1) * PART_CHARS)
    if focus and focus[1] > end:
        end = min(_line_start(text, focus[1] + PART_CHARS // 10), end + PART_CHARS)
    spans = [span for span in spans if span[0] < end and span[1] > start]
    headings = set(page.headings)
    paragraphs = [
        Paragraph(marking.runs(text, spans, *found.span()), found.start() in headings)
        for found in _PARAGRAPH.finditer(text, start, end)
    ]
    return Part(index + 1, count, paragraphs)


def _line_start(text: str, at: int) -> int:
    if at >= len(text):
        return len(text)
    return text.rfind("\n", max(0, at - PART_CHARS // 10), at) + 1 or at


def matches(document: Document, phrase: str) -> Iterator[Match]:
    longest = max(marking.words_of(phrase), key=len, default="")
    pages = document.pages.filter(text__icontains=longest).order_by("number")
    for number, text in pages.values_list("number", "text").iterator(chunk_size=50):
        for span in marking.find_phrase(text, phrase):
            yield Match(number, span[0], marking.excerpt(text, [span], length=110))
