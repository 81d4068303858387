"""The parts of a page, before the whole document says which are headings."""

from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.readers.layout.lines import lines
from knowledge.readers.layout.sheet import Box, Style, Text


@dataclass(slots=True, eq=False)
class Paragraph:
    lines: list[Text]
    style: Style
    column: Box

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


Cell = list[Text]


@dataclass(slots=True, eq=False)
class Table(Box):
    rows: list[list[Cell]]  # A cell that spans several rows is the same list in each.
    edges: list[float]  # Where one column ends and the next begins.
    ruled_off: bool = False  # The first row alone has a line or a tint to set it apart.


Element = Paragraph | Table


def cell_text(cell: Sequence[Text]) -> str:
    return "\n".join(line.text for line in lines(cell))
