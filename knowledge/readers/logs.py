"""Logs: a block for each entry, with the lines that continue it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from knowledge.readers.blocks import Block, Kind, Reading
from knowledge.readers.characters import read_text
from knowledge.readers.pages import single_page

MOST_LINES = 40  # Of one entry: a whole traceback, but not a whole dump.

_TIMESTAMP = re.compile(r".{0,30}?(?<![\d:])\d\d?:\d\d:\d\d")


def read(path: Path) -> Reading:
    return single_page(log_blocks(read_text(path).split("\n")))


def is_timestamped(lines: Sequence[str]) -> bool:
    sample = [line for line in lines[:500] if line[:1].strip()]
    return sum(bool(_TIMESTAMP.match(line)) for line in sample) * 2 > len(sample)


def log_blocks(lines: Sequence[str]) -> Iterator[Block]:
    timestamped = is_timestamped(lines)
    entry: list[str] = []
    for line in filter(None, map(str.rstrip, lines)):
        starts = _TIMESTAMP.match(line) if timestamped else not line[0].isspace()
        if entry and (starts or len(entry) == MOST_LINES):
            yield Block(Kind.LOG, "\n".join(entry))
            entry = []
        entry.append(line)
    if entry:
        yield Block(Kind.LOG, "\n".join(entry))
