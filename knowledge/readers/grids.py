"""The raw rows of a CSV file or of a workbook's sheets, before any meaning is given to them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from io import StringIO
from itertools import count, islice
from pathlib import Path, PurePath
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from knowledge.readers.archives import damaged, open_archive
from knowledge.readers.blocks import Unreadable
from knowledge.readers.characters import printable, read_text
from knowledge.readers.limits import MAX_ROWS

Cell = str | datetime

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SEPARATORS = "\t;|,"  # Rarest in prose first, which settles a tie.
CHARACTERS_SAMPLED = 64_000

_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[ \t;,]*\n', re.IGNORECASE)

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
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line
    for cells in reader:
        yield Row(line, cells)
        line = first_line + reader.line_num


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    open_archive(path, "Excel").close()
    rows_read = count(1)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                rows = _sheet_rows(workbook.get_sheet_by_name(name))
                yield Sheet(printable(name), _limited(rows, rows_read))
    except CalamineError as error:
        raise damaged("Excel") from error


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for line, values in enumerate(sheet.iter_rows(), start=1):
            yield Row(line, [_cell(value) for value in values])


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
            raise Unreadable(
                f"The file has more than the limit of {MAX_ROWS:,} rows. Split it into smaller files."
            )
        yield row
