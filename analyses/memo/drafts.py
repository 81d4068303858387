"""A memo as the plain text that people edit: one point a line, under headings."""

import re

from analyses.result import Mark, Point, Result

UNTITLED = "Notes"
_HEADING = re.compile(r"#+\s*(.*)")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) ")


def as_draft(result: Result) -> str:
    """Without the safety notices, which are not for editing: each step brings its own back."""
    blocks = [
        [f"# {each.title}", *(as_line(it) for it in each.points if it.mark is not Mark.WARNING)]
        for each in result.sections
    ]
    return "\n\n".join(map("\n".join, blocks))


def as_line(point: Point) -> str:
    return " ".join(point.text.split())


def lines_by_heading(draft: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    title = UNTITLED
    for line in (" ".join(line.split()) for line in draft.splitlines()):
        if heading := _HEADING.fullmatch(line):
            title = heading[1] or UNTITLED
        elif line:
            sections.setdefault(title, []).append(_BULLET.sub("", line))
    return sections
