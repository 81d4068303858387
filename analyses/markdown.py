from collections.abc import Iterator
from itertools import count

from analyses.result import Style
from analyses.sheet import Line, Part, Sheet
from incidents.reports.markdown import escape


def as_markdown(sheet: Sheet) -> str:
    blocks = [
        f"# {escape(sheet.title)}",
        sheet.stamp and f"> **{escape(sheet.stamp)}**",
        escape(sheet.byline),
        *(f"> **{escape(caution)}**" for caution in sheet.cautions),
        escape(sheet.summary),
        *(block for part in sheet.parts for block in _blocks(part)),
        escape(" ".join(sheet.remarks)),
    ]
    if sheet.sources:
        listed = (f"- [{each.number}] {escape(each.place)}" for each in sheet.sources)
        blocks += ["## Sources", "\n".join(listed)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks(part: Part) -> Iterator[str]:
    yield f"## {escape(part.title)}"
    steps = count(1)
    for line in part.lines:
        if line.is_warning:
            bullet = "> "
        elif part.style is Style.STEPS:
            bullet = f"{next(steps)}. "
        else:
            bullet = "- " if part.style in (Style.LIST, Style.TIMELINE) else ""
        yield bullet + _text(line)
        if part.shows_quotes or line.contradicting:
            for each in line.references:
                if each.quote != line.text:
                    yield f"{' ' * len(bullet)}> {escape(each.quote)} [{each.number}]"


def _text(line: Line) -> str:
    mark = line.mark.label if line.mark and not line.is_warning else ""  # A notice names itself.
    labels = [f"**{escape(each)}:**" for each in (mark, line.label) if each]
    numbers = dict.fromkeys(f"[{each.number}]" for each in line.references)
    note = [f"*{escape(line.note)}*"] if line.note else []
    text = f"~~{escape(line.text)}~~" if line.struck else escape(line.text)
    return " ".join([*labels, text, *numbers, *note])
