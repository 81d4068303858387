"""From a file's bytes to text that PostgreSQL can store."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from knowledge.readers.blocks import Unreadable

# Terminal colours, control characters, lone surrogates, and marks that only steer the typesetting.
_UNPRINTABLE = re.compile(
    "\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ufffe\uffff]"
)
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def read_text(path: Path) -> str:
    """The file's text, whatever its encoding, with "\\n" line ends."""
    match = from_bytes(path.read_bytes()).best()
    if match is None:
        raise Unreadable("The file is not text. Check its extension, or save it again as UTF-8.")
    return printable(str(match))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_END.sub("\n", text))


def tidy(text: str) -> str:
    """Single spaces between words, and no empty lines."""
    if text.isprintable():
        return " ".join(text.split())
    lines = (" ".join(line.split()) for line in printable(text).split("\n"))
    return "\n".join(filter(None, lines))
