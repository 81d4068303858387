"""Where a quote stands on a PDF page, going by its letters and digits alone."""

import unicodedata
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from knowledge.readers.pdf.frame import Corners
from knowledge.readers.pdf.words import characters

LONGEST_QUOTE = 5_000  # In characters.
SHORTEST_PIECE = 12  # Fewer letters than this could match by chance.
NEARBY = 200


def quote_boxes(page: pdfium.PdfPage, quote: str) -> list[Corners]:
    words = [word for word in map(_letters, quote[:LONGEST_QUOTE].split()) if word]
    if not words:
        return []
    with closing(page.get_textpage()) as text_page:
        folded = [_letters(character) for character in characters(text_page)]
        indices = [index for index, letters in enumerate(folded) for _ in letters]
        return [
            text_page.get_rect(rectangle)
            for start, end in _pieces(words, "".join(folded))
            for rectangle in range(
                text_page.count_rects(indices[start], indices[end - 1] - indices[start] + 1)
            )
        ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _pieces(words: list[str], text: str) -> Iterator[tuple[int, int]]:
    """The longest runs of the words in the text.

    A quote may be in several pieces: it leaves out list numbers, and a table's cells need not be
    drawn in the order they are read.
    """
    pieces: list[tuple[int, int]] = []
    first = 0
    while first < len(words):
        run, last = "", first
        while last < len(words) and run + words[last] in text:
            run, last = run + words[last], last + 1
        after = pieces[-1][1] if pieces else 0
        start = text.find(run, after) if run in text[after:] else text.find(run)
        follows = bool(pieces and run) and 0 <= start - after < NEARBY
        if len(run) >= SHORTEST_PIECE or follows or last - first == len(words):
            pieces.append((start, start + len(run)))
            first = last
        else:
            first += 1
    if 2 * sum(end - start for start, end in pieces) > sum(map(len, words)):
        yield from pieces
