"""Formats without fixed pages count as one page."""

from collections.abc import Iterable, Mapping

from knowledge.readers.blocks import Block, Page, Reading
from knowledge.readers.notices import mark_notices


def single_page(blocks: Iterable[Block], metadata: Mapping[str, str] | None = None) -> Reading:
    return Reading([Page(1, tuple(mark_notices(blocks)))], metadata=metadata or {})
