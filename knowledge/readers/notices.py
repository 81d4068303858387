"""Safety notices: the same rule for every format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from knowledge.readers.blocks import Block, Kind

SIGNAL_WORDS = ("DANGER", "WARNING", "CAUTION")
REMARK_WORDS = ("NOTE", "NOTICE", "TIP", "HINT", "IMPORTANT", "ATTENTION", "INFO")

_WORD = "|".join(SIGNAL_WORDS)
# "Warning: hot" and "WARNING Hot oil" are notices. "Warning lamp", "WARNING LAMP" and
# "WARNING 12" name things.
_SIGNAL = re.compile(
    rf"""[^\w"'“‘]{{0,6}}
    (?: (?P<marked>(?i:{_WORD})) (?: [\])]?[ ]?(?:[:!|–—\]\n]|[-.]+\s) | [.)]?$ )
      | (?P<shouted>{_WORD}) [ ] (?=[A-Z][a-z]|A[ ]|[A-Z]+,?(?:[ ][A-Z]+){{2}}|[A-Z ]+[.!]) )
    [\s:!|]*""",
    re.VERBOSE,
)


def mark_notices(blocks: Iterable[Block]) -> Iterator[Block]:
    """Make a notice of each paragraph or item that begins with a signal word.

    A signal word that stands alone governs the paragraph, or the whole list, after it.
    """
    governed: list[Block] = []
    for block in blocks:
        if governed and not _continues(governed, block):
            yield _joined(governed)
            governed = []
        if governed:
            governed.append(block)
        elif not (signal := _signal(block)):
            yield block
        else:
            word = (signal["marked"] or signal["shouted"]).upper()
            text = f"{word}: {block.text[signal.end() :]}".rstrip()
            governed = [Block(Kind.NOTICE, text, links=block.links)]
    if governed:
        yield _joined(governed)


def admonition(label: str, body: Sequence[Block]) -> list[Block]:
    """A box that the markup labels: one notice if the label is a signal word, else its blocks."""
    if label.upper() in SIGNAL_WORDS:
        return [_joined([Block(Kind.NOTICE, f"{label.upper()}:"), *body])]
    opening = f"{label.capitalize()}:"
    if body and body[0].kind is Kind.PARAGRAPH:
        if _signal(body[0]):
            return list(body)
        return [replace(body[0], text=f"{opening} {body[0].text}"), *body[1:]]
    return [Block(Kind.PARAGRAPH, opening), *body]


def _signal(block: Block) -> re.Match[str] | None:
    if block.kind in (Kind.PARAGRAPH, Kind.ITEM, Kind.NOTICE):
        return _SIGNAL.match(block.text)
    if block.kind is Kind.ROW and len(block.cells) <= 2 and not any(dict(block.cells)):
        return _SIGNAL.match(block.text)  # A box drawn as a table: "WARNING | Hot oil."
    if block.kind is Kind.HEADING and block.text.isupper():
        return _SIGNAL.fullmatch(block.text)
    return None


def _continues(governed: Sequence[Block], block: Block) -> bool:
    last = governed[-1]
    if _signal(block):
        return False
    if last.text[:-1] in SIGNAL_WORDS:
        return block.kind is Kind.PARAGRAPH or (block.kind is Kind.ITEM and not block.numbered)
    introduced = last.kind is Kind.ITEM or last.text.endswith(":")
    return introduced and block.kind is Kind.ITEM and not block.numbered


def _joined(blocks: Sequence[Block]) -> Block:
    word, *rest = blocks
    separator = " " if word.text[:-1] in SIGNAL_WORDS else "\n"
    text = word.text + separator + "\n".join(block.text for block in rest)
    links = tuple(link for block in blocks for link in block.links)
    return Block(Kind.NOTICE, text.rstrip(), links=links)
