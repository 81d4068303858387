"""Finds the tables in plain text: runs of lines that one separator cuts into columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowledge.readers.tables import looks_like_code
from knowledge.readers.typed import ITEM

FEWEST_ROWS = 3
LONGEST_INTERRUPTION = 6  # Lines of comment between two faults of one list.

RULE = re.compile(r"[-=~_*#+|: ]{3,}")
_RARE_IN_PROSE = [re.compile(r"\t"), re.compile(r"\|")]
_SEPARATORS = [*_RARE_IN_PROSE, *map(re.compile, (";", "!", r"(?<=\S)  +", ","))]


@dataclass(frozen=True, slots=True)
class Table:
    start: int
    end: int
    rows: dict[int, list[str]]  # By line.


def find_tables(lines: Sequence[str]) -> Iterator[Table]:
    tried = dict.fromkeys(_SEPARATORS, 0)  # So that no run is measured twice.
    end = 0
    for start, line in enumerate(lines):
        for separator in _SEPARATORS:
            if start >= max(end, tried[separator]) and _cells(line, separator):
                rows = _run(lines, start, separator)
                tried[separator] = max(rows) + 1
                if table := _table(rows, lines, separator):
                    end = table.end
                    yield table


def _cells(line: str, separator: re.Pattern[str]) -> list[str]:
    cells = separator.split(line.strip(" |").removeprefix("#"))
    return cells if len(cells) > 1 and not RULE.fullmatch(line) else []


def _run(lines: Sequence[str], start: int, separator: re.Pattern[str]) -> dict[int, list[str]]:
    rows: dict[int, list[str]] = {}
    interruption = 0
    for number in range(start, len(lines)):
        line = lines[number]
        cells = _cells(line, separator)
        if cells and (not interruption or looks_like_code(cells[0].strip())):
            rows[number], interruption = cells, 0
        elif cells or interruption > LONGEST_INTERRUPTION:
            break
        elif line and not RULE.fullmatch(line):
            interruption += 1
    return rows


def _table(
    rows: dict[int, list[str]], lines: Sequence[str], separator: re.Pattern[str]
) -> Table | None:
    width, regular = Counter(map(len, rows.values())).most_common(1)[0]
    coded = sum(looks_like_code(cells[0].strip()) for cells in rows.values())
    items = sum(bool(ITEM.match(lines[number])) for number in rows)
    half = len(rows) / 2
    if len(rows) < FEWEST_ROWS or regular <= half or items > half:
        return None
    if coded <= half and separator not in _RARE_IN_PROSE:
        return None
    # A sentence above the table may happen to hold the separator.
    start = next(n for n, cells in rows.items() if len(cells) >= width or looks_like_code(cells[0]))
    end = max(rows) + 1
    while end < len(lines) and lines[end][:1].isspace():
        end += 1
    return Table(start, end, {n: cells for n, cells in rows.items() if n >= start})
