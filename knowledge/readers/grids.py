"""The raw rows of a CSV file or of a workbook's sheets, before any meaning is given to them."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import reduce
from io import StringIO
from itertools import chain, count, islice
from pathlib import Path, PurePath
from typing import NamedTuple
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from knowledge.readers.archives import damaged, open_archive
from knowledge.readers.blocks import Unreadable
from knowledge.readers.characters import printable, read_text
from knowledge.readers.limits import MAX_CELLS, MAX_ROWS

Cell = str | datetime

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SEPARATORS = "\t;|,"  # Rarest in prose first, which settles a tie.
CHARACTERS_SAMPLED = 64_000

_DECLARED_SEPARATOR = re.compile(r'"?sep=([\t;,|:^~!])"?[ \t;,]*\n', re.IGNORECASE)
_LINE = re.compile(r".*\n|.+")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')

csv.field_size_limit(2**31 - 1)  # The file's own size is the limit that counts.


class Row(NamedTuple):
    line: int  # Where the row starts, as an editor or Excel numbers it.
    cells: Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str  # Empty for a CSV file.
    rows: Iterator[Row]  # Empty rows too.


def read_sheets(path: Path, name: str) -> Iterator[Sheet]:
    """Every sheet of a workbook, or else the file's rows as one sheet."""
    if PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES:
        return workbook_sheets(path)
    return iter([Sheet("", delimited_rows(path))])


def cell_text(cell: Cell) -> str:
    return (
        cell if isinstance(cell, str) else cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    )


def delimited_rows(path: Path) -> Iterator[Row]:
    text = read_text(path)
    if declared := _DECLARED_SEPARATOR.match(text):
        return _limited(_split(text[declared.end() :], declared[1], first_line=2), count(1))
    sample = text[:CHARACTERS_SAMPLED]
    separator = max(SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
    return _limited(_split(text, separator, first_line=1), count(1))


def _regularity(sample: str, separator: str) -> int:
    """How many rows this separator cuts into the same number of cells."""
    rows = csv.reader(StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)


def _split(text: str, separator: str, first_line: int) -> Iterator[Row]:
    # The added empty line comes back as an empty row, unless an open quote swallows it.
    lines = chain((line[0] for line in _LINE.finditer(text)), ["\n"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    row = Row(first_line, next(reader))
    line = first_line + reader.line_num
    for cells in reader:
        yield row
        row, line = Row(line, cells), first_line + reader.line_num
    if row.cells:
        raise Unreadable(
            f"A quotation mark opened on line {row.line} is never closed. Close or remove it."
        )


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    with open_archive(path, "Excel") as archive:
        for part in archive.namelist():
            if "worksheets/" in part:
                _check_extent(archive, part)
    rows_read = count(1)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet:
                    rows = _sheet_rows(
                        workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                    )
                    yield Sheet(printable(sheet.name), _limited(rows, rows_read))
    except CalamineError as error:
        raise damaged("Excel") from error


def _check_extent(archive: ZipFile, part: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away could fill the memory."""
    rows = columns = 0
    with archive.open(part) as xml:
        while chunk := xml.read(2**22):
            if filled := _FILLED_CELL.findall(chunk):
                rows = max(rows, int(filled[-1][1]))
                columns = max(columns, *map(_column_number, {letters for letters, _ in filled}))
    if rows * columns > MAX_CELLS:
        raise Unreadable(
            f"A sheet spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_CELLS:,} "
            "cells. Delete any stray cells far from the table, or split it."
        )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("@"), letters, 0)


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A cell that is merged downwards is repeated in each of its rows."""
    if sheet.start is None:
        return
    merged: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        merged[top].append((column - sheet.start[1], bottom))
    repeated: list[tuple[int, int, Cell]] = []
    for index, values in enumerate(sheet.iter_rows()):
        cells = [_cell(value) for value in values]
        repeated = [merge for merge in repeated if index <= merge[1]]
        for column, _, cell in repeated:
            cells[column] = cell
        repeated += [
            (column, bottom, cells[column])
            for column, bottom in merged.get(index, ())
            if 0 <= column < len(cells)
        ]
        yield Row(index + 1, cells)


def _cell(value: object) -> Cell:
    match value:
        case str():
            return value if value.isprintable() else printable(value)
        case float():
            return f"{value:.15g}"  # Excel's own precision: 7 and 0.3, not 7.0 and 0.300…04.
        case datetime():
            return value
        case date():
            return datetime.combine(value, time())
    return str(value)


def _limited(rows: Iterable[Row], rows_read: Iterator[int]) -> Iterator[Row]:
    for row in rows:
        if next(rows_read) > MAX_ROWS:
            raise Unreadable(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
        yield row
