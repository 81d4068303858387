"""Plain text, whose headings, lists and fault tables show only in how the lines are typed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from knowledge.readers.blocks import Block, Kind, Reading
from knowledge.readers.characters import read_text, tidy
from knowledge.readers.logs import is_timestamped, log_blocks
from knowledge.readers.pages import single_page
from knowledge.readers.tables import looks_like_code, row_block, table_blocks

LONGEST_HEADING = 70
FEWEST_ROWS = 3
SEPARATORS = [re.compile(pattern) for pattern in (r"\t", r"\|", ";", "!", r"(?<=\S)  +", ",")]

_RULE = re.compile(r"[-=~_*#+|: ]{3,}")
_ITEM = re.compile(r"(\s*)(?:[-*•●▪–]|(\d{1,2}|[a-z])[.)])\s+(?=\S)")
_NUMBERED_HEADING = re.compile(r"(?:(?i:chapter|section) )?\d{1,2}((?:\.\d{1,2})*)\.? +[^\W\d_a-z]")
_MARKED_HEADING = re.compile(r"(#{1,6}|={1,6}) +(?=\w)")
_FAULT = re.compile(
    r"([A-Za-z]{1,5}[-_. ]?\d+|\d{3,})(?:\s*[:=–—]\s*|\s+-\s+|\s\s+|\t| (?=[A-Z]))(\S.*)"
)
_LABEL = re.compile(r"[A-Z][\w ]{1,24}:\s|(?:DANGER|WARNING|CAUTION)\b")


def read(path: Path) -> Reading:
    lines = [line.rstrip() for line in read_text(path).split("\n")]
    return single_page(log_blocks(lines) if is_timestamped(lines) else _blocks(lines))


def _blocks(lines: Sequence[str]) -> Iterator[Block]:
    position = 0
    for start, end, separator in _tables(lines):
        yield from _prose(lines[position:start])
        rows = (line for line in lines[start:end] if not _RULE.fullmatch(line))
        yield from table_blocks(separator.split(line.strip(" #|")) for line in rows)
        position = end
    yield from _prose(lines[position:])


def _tables(lines: Sequence[str]) -> Iterator[tuple[int, int, re.Pattern[str]]]:
    """Runs of lines that one separator cuts into columns."""
    tried = dict.fromkeys(SEPARATORS, 0)  # No run is measured twice.
    start = 0
    while start < len(lines):
        for separator in SEPARATORS:
            if start < tried[separator] or not separator.search(lines[start]):
                continue
            end = tried[separator] = _run_end(lines, start, separator)
            if _is_table(lines[start:end], separator):
                yield start, end, separator
                start = end - 1
                break
        start += 1


def _run_end(lines: Sequence[str], start: int, separator: re.Pattern[str]) -> int:
    end = start
    while end < len(lines) and (
        separator.search(line := lines[end].strip()) or not line or _RULE.fullmatch(line)
    ):
        end += 1
    return end


def _is_table(lines: Sequence[str], separator: re.Pattern[str]) -> bool:
    rows = [
        separator.split(line.strip(" #|")) for line in lines if line and not _RULE.fullmatch(line)
    ]
    if len(rows) < FEWEST_ROWS or sum(bool(_ITEM.match(line)) for line in lines) * 2 > len(rows):
        return False
    regular = Counter(map(len, rows)).most_common(1)[0][1] * 2 > len(rows)
    coded = sum(looks_like_code(row[0].strip()) for row in rows) * 2 > len(rows)
    return regular and (coded or separator in SEPARATORS[:2])


def _prose(lines: Sequence[str]) -> Iterator[Block]:
    run: list[str] = []  # The lines of one paragraph, item or fault.
    indents: list[int] = []  # Of the lists that are open.
    padded = ["", *lines, ""]
    for before, line, after in zip(padded, padded[1:], [*padded[2:], ""], strict=False):
        text = line.strip()
        is_break = not text or _RULE.fullmatch(text)
        level = 0 if is_break else _heading_level(before.strip(), text, after.strip())
        if run and (
            is_break or level or _ITEM.match(line) or _FAULT.match(text) or _LABEL.match(text)
        ):
            yield _run_block(run, indents)
            run = []
        if level:
            yield Block(Kind.HEADING, tidy(text.strip("#= ")), level=level)
        elif not is_break:
            run.append(line)


def _heading_level(before: str, line: str, after: str) -> int:
    if len(line) > LONGEST_HEADING or line[-1] in ".,;!" or not any(map(str.isalpha, line)):
        return 0
    if before and not _RULE.fullmatch(before):
        return 0
    if _RULE.fullmatch(after):
        return 1 if after[0] == "=" else 2
    if marked := _MARKED_HEADING.match(line):
        return len(marked[1])
    if (numbered := _NUMBERED_HEADING.match(line)) and (
        numbered[1] or line.isupper() or not _ITEM.match(line)
    ):
        return 1 + numbered[1].count(".")
    if _FAULT.match(line):
        return 3 if not after and not looks_like_code(line.split()[0][:1]) else 0
    return int(line.isupper() and not _ITEM.match(line) and not _LABEL.match(line))


def _run_block(run: Sequence[str], indents: list[int]) -> Block:
    text = " ".join(run)
    if item := _ITEM.match(text):
        indent = len(item[1].expandtabs())
        while indents and indents[-1] >= indent:
            indents.pop()
        indents.append(indent)
        return Block(
            Kind.ITEM, tidy(text[item.end() :]), level=len(indents), numbered=bool(item[2])
        )
    indents.clear()
    if fault := _FAULT.match(text.strip()):
        return row_block((), [fault[1], tidy(fault[2])])
    return Block(Kind.PARAGRAPH, tidy(text))
