"""Excel workbooks: every sheet under its name, with the values that formulas last gave."""

from pathlib import Path

from knowledge.readers.blocks import Block, Kind, Reading
from knowledge.readers.characters import tidy
from knowledge.readers.grids import cell_text, workbook_sheets
from knowledge.readers.pages import single_page
from knowledge.readers.tables import table_blocks


def read(path: Path) -> Reading:
    blocks: list[Block] = []
    for sheet in workbook_sheets(path):
        if rows := list(
            table_blocks([cell_text(cell) for cell in row.cells] for row in sheet.rows)
        ):
            blocks += [Block(Kind.HEADING, tidy(sheet.name), level=1), *rows]
    return single_page(blocks)
