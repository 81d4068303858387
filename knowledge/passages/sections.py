"""Following a document's headings: what stands under each, and what it inherits from above."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from knowledge import codes
from knowledge.readers.blocks import Block, Kind, Page

MAX_HEADING_CHARS = 200
MAX_BLOCKS = 2000  # A longer section is handed on in parts, so that memory stays bounded.

# Subheadings that divide one fault's entry rather than begin another subject.
_PART_OF_AN_ENTRY = re.compile(
    r"[\d. ]*((possible|probable|likely|root|corrective|recommended) )?"
    r"(symptom|cause|reason|remed(y|ie)|solution|action|fix|check|resolution|workaround|meaning"
    r"|description|explanation|diagnosis|procedure|step|example|note|what to do)s?:?",
    re.IGNORECASE,
)
ABOUT_FAULTS = re.compile(r"\b(error|fault|alarm|warning|troubleshoot)", re.IGNORECASE)


@dataclass(slots=True)
class Section:
    number: int = 0
    level: int = 0
    page: int = 1  # Of its heading.
    path: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    inherited_notices: tuple[str, ...] = ()
    blocks: list[tuple[int, Block]] = field(default_factory=list)  # Each with its page's number.

    def notices(self, page: int | None = None) -> tuple[str, ...]:
        """Its notices, or only those within a page of the given one."""
        own = [
            block.text
            for number, block in self.blocks
            if block.kind is Kind.NOTICE and (page is None or abs(number - page) <= 1)
        ]
        return tuple(dict.fromkeys([*self.inherited_notices, *own]))

    def subsection(self, heading: Block, number: int, page: int) -> "Section":
        title = heading.text[:MAX_HEADING_CHARS]
        own = tuple(codes.in_heading(title, " ".join(self.path)))
        # What looks like a code in a document's title is usually the machine's model.
        hands_down = len(self.path) > 1 or ABOUT_FAULTS.search(" ".join(self.path))
        inherited = self.codes if hands_down else ()
        path = (*self.path, title)
        return Section(number, heading.level, page, path, own or inherited, self.notices())


def sections(pages: Iterable[Page]) -> Iterator[Section]:
    trail = [Section()]
    for page in pages:
        for block in page.blocks:
            current = trail[-1]
            if block.kind is Kind.HEADING and not _divides(block, current):
                yield current
                while len(trail) > 1 and trail[-1].level >= block.level:
                    trail.pop()
                trail.append(trail[-1].subsection(block, current.number + 1, page.number))
                if len(block.text) <= MAX_HEADING_CHARS:
                    continue
            elif len(current.blocks) == MAX_BLOCKS:
                yield current
                trail[-1] = replace(current, blocks=[])
            trail[-1].blocks.append((page.number, block))
    yield trail[-1]


def _divides(heading: Block, section: Section) -> bool:
    below = heading.level > section.level > 0 or bool(section.codes)
    return below and bool(_PART_OF_AN_ENTRY.fullmatch(heading.text))
