"""A whole file: each of its sheets that holds work orders or machines."""

from collections.abc import Iterator
from pathlib import Path

from knowledge.exports.records import Choices, Export, Unsettled
from knowledge.exports.sheets import Table
from knowledge.readers.blocks import Unreadable
from knowledge.readers.grids import WORKBOOK_SUFFIXES, read_sheets

SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)


def read_export(path: Path, name: str, choices: Choices, max_rows: int) -> Export:
    export = Export()
    unrecognised: list[tuple[Table, Unsettled]] = []
    for sheet in read_sheets(path, name):
        table = Table(sheet, choices)
        if not table.sample:
            continue
        try:
            table.recognise()
        except Unsettled as question:
            unrecognised.append((table, question))
            continue
        if not export.orders:
            export.layout = table.layout
        try:
            table.read_into(export, room=max_rows - export.rows)
        except Unsettled as question:
            return Export(table.layout, question=str(question))
        if next(table.lines, None):
            raise Unreadable(
                f"The file has more than the limit of {max_rows:,} rows (MAX_HISTORY_ROWS). "
                "Split it, and import each part."
            )
    if export.layout:
        export.rejected.sort(key=lambda row: (row.sheet, row.line))
        export.skipped_sheets = [table.name for table, _ in unrecognised]
        return export
    if not unrecognised:
        raise Unreadable("The file has no rows beneath its header.")
    table, doubt = max(unrecognised, key=lambda pair: len(pair[0].sample))
    return Export(table.layout, question=str(doubt))


def only_export(path: Path, name: str, choices: Choices, max_rows: int) -> Iterator[Export]:
    """`read_export` in the form that the readers' child process runs."""
    yield read_export(path, name, choices, max_rows)
