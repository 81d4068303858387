"""Rows as a spreadsheet, written to disk one at a time. People's text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from uuid import UUID

from django.utils import timezone

Cell = str | int | date | UUID | None
Rows = Iterable[Sequence[Cell]]

FORMULA_STARTS = tuple("=+-@＝＋－＠")
SHEET_ROWS = 1_048_576
CELL_CHARS = 32_767
CUT = f"… [cut: a cell holds {CELL_CHARS:,} characters; the CSV has them all]"
FIRST_YEAR = 1901  # Excel has no date before 1900, and gets that year wrong.
COLUMN_WIDTH = 22


def as_csv(header: Sequence[str], rows: Rows) -> IO[bytes]:
    # The byte-order mark is what tells Excel that this is UTF-8.
    text = io.TextIOWrapper(TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(map(_for_csv, row) for row in rows)
    text.seek(0)
    return text.detach()


def as_xlsx(header: Sequence[str], rows: Rows) -> IO[bytes]:
    """Rows past a sheet's last go on to another."""
    from xlsxwriter import Workbook

    file = TemporaryFile()  # noqa: SIM115
    with (
        TemporaryDirectory() as folder,
        Workbook(file, {"constant_memory": True, "tmpdir": folder}) as workbook,
    ):
        sheets = _Sheets(workbook, header)
        for row in rows:
            sheets.add(row)
    file.seek(0)
    return file


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, datetime):
        return timezone.localtime(cell).isoformat(timespec="seconds")
    return f"'{cell}" if _looks_like_formula(cell) else cell


def _looks_like_formula(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)


class _Sheets:
    def __init__(self, workbook: Any, header: Sequence[str]) -> None:
        self.workbook, self.header = workbook, header
        self.bold = workbook.add_format({"bold": True})
        self.quoted = workbook.add_format({"quote_prefix": True})  # Text even once it is edited.
        self.day = workbook.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self.time = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm", "align": "left"})
        self._start_sheet()

    def add(self, row: Sequence[Cell]) -> None:
        if self.row == SHEET_ROWS:
            self._start_sheet()
        for column, cell in enumerate(row):
            if cell is not None and cell != "":
                self._write(column, cell)
        self.row += 1

    def _start_sheet(self) -> None:
        self.sheet, self.row = self.workbook.add_worksheet(), 1
        self.sheet.set_column(0, len(self.header) - 1, COLUMN_WIDTH)
        self.sheet.freeze_panes(1, 0)
        self.sheet.write_row(0, 0, self.header, self.bold)

    def _write(self, column: int, cell: Cell) -> None:
        if isinstance(cell, bool):
            self.sheet.write_boolean(self.row, column, cell)
        elif isinstance(cell, int):
            self.sheet.write_number(self.row, column, cell)
        elif isinstance(cell, datetime):
            self.sheet.write_datetime(self.row, column, timezone.make_naive(cell), self.time)
        elif isinstance(cell, date) and cell.year >= FIRST_YEAR:
            self.sheet.write_datetime(self.row, column, cell, self.day)
        else:
            text = str(cell)
            if len(text) > CELL_CHARS:
                text = text[: CELL_CHARS - len(CUT)] + CUT
            style = self.quoted if _looks_like_formula(text) else None
            self.sheet.write_string(self.row, column, text, style)
