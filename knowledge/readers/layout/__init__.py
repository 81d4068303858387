"""From words and where they stand to blocks: the same rules for text layers, scans and photos."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from typing import TypeVar

from knowledge.readers.blocks import Block, Kind, Page
from knowledge.readers.layout import hyphens, lines, regions, running
from knowledge.readers.layout.elements import Element, Paragraph, Table, cell_text
from knowledge.readers.layout.headings import Outline
from knowledge.readers.layout.paragraphs import LEADERS
from knowledge.readers.layout.rows import Tables
from knowledge.readers.layout.sheet import Sheet
from knowledge.readers.notices import mark_notices

NEIGHBOURS = 4  # How many pages, on either side, tell what is usual in a document.

T = TypeVar("T")


@dataclass(slots=True)
class _Laid:
    number: int
    sheet: Sheet
    elements: list[Element]
    asides: list[str]
    vocabulary: set[str]


def pages(sheets: Iterable[Sheet]) -> Iterator[Page]:
    """Read a document's sheets, holding only a few of them at a time."""
    outline, tables = Outline(), Tables()
    for page, window in _windows(_lay_out(sheets, outline)):
        unwrap = partial(hyphens.unwrap, vocabularies=[other.vocabulary for other in window])
        blocks = _blocks(page, outline, tables, unwrap)
        asides = [Block(Kind.PARAGRAPH, text) for text in page.asides]
        yield Page(page.number, (*mark_notices(blocks), *asides))


def _lay_out(sheets: Iterable[Sheet], outline: Outline) -> Iterator[_Laid]:
    leaves = (
        running.leaf(number, sheet, sheet.words if sheet.scanned else lines.spans(sheet))
        for number, sheet in enumerate(sheets, 1)
    )
    for leaf, window in _windows(leaves):
        elements = regions.elements(running.body(leaf, window), leaf.sheet)
        outline.learn(elements)
        vocabulary = hyphens.vocabulary(text for element in elements for text in _texts(element))
        yield _Laid(leaf.number, leaf.sheet, elements, running.asides(leaf, window), vocabulary)


def _windows(items: Iterable[T]) -> Iterator[tuple[T, list[T]]]:
    """Each item, with itself and its neighbours."""
    behind: deque[T] = deque(maxlen=NEIGHBOURS)
    ahead: deque[T] = deque()
    source = iter(items)
    while True:
        ahead.extend(islice(source, NEIGHBOURS + 1 - len(ahead)))
        if not ahead:
            return
        yield ahead[0], [*behind, *ahead]
        behind.append(ahead.popleft())


def _texts(element: Element) -> list[str]:
    if isinstance(element, Table):
        return [cell_text(cell) for row in element.rows for cell in row]
    return [element.text]


def _blocks(
    page: _Laid, outline: Outline, tables: Tables, unwrap: Callable[[str], str]
) -> Iterator[Block]:
    indents: list[float] = []
    since_table = 0
    elements = [*map(tables.resumed, page.elements[:1]), *page.elements[1:]]
    for element, following in zip_longest(elements, elements[1:]):
        if isinstance(element, Table):
            yield from tables.blocks(element, unwrap)
            since_table = 0
            continue
        text = LEADERS.sub(" … ", unwrap(element.text)).replace("  ", " ")
        level = outline.level(element, following, page.sheet)
        since_table += len(element.lines)
        if since_table > 3 or (level and "continued" not in text.casefold()):
            tables.close()
        if level:
            yield Block(Kind.HEADING, text, level=level)
        elif element.style.mono and not outline.body.mono and text[0] != "•":
            yield Block(Kind.CODE, _code(element))
        elif (marker := lines.LIST_MARKER.match(text)) and text[marker.end() :]:
            depth = _depth(element, indents)
            yield Block(Kind.ITEM, text[marker.end() :], depth, numbered=bool(marker["number"]))
            continue
        else:
            yield Block(Kind.PARAGRAPH, text)
        indents.clear()


def _depth(item: Paragraph, indents: list[float]) -> int:
    """How deep the item is, given the indents of the lists that are open, which it updates."""
    line = item.lines[0]
    indent = line.left - item.column.left
    while indents and indents[-1] > indent - 0.8 * line.size:
        indents.pop()
    indents.append(indent)
    return len(indents)


def _code(paragraph: Paragraph) -> str:
    margin = min(line.left for line in paragraph.lines)
    return "\n".join(
        " " * round((line.left - margin) / (0.6 * line.size)) + line.text
        for line in paragraph.lines
    )
