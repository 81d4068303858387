"""From a file's bytes to text that PostgreSQL can store."""

import re
from pathlib import Path

import chardet

from knowledge.readers.blocks import Unreadable

# What editors and spreadsheets save in. Rarer encodings would be chosen by mistake for short files.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030"),
)

# Terminal colours, control characters, lone surrogates, and marks that only steer the typesetting.
_UNPRINTABLE = re.compile(
    "\x1b\\[[\\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ufffe\uffff]"
)
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def read_text(path: Path) -> str:
    """The file's text, whatever its encoding, with "\\n" line ends."""
    data = path.read_bytes()
    # Logs hold colour codes and, after a power cut, runs of zeros. Neither makes them binary.
    sample = data.replace(b"\x1b[", b"").replace(bytes(4), b"")
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise Unreadable("The file is not text. Check its extension, or save it again as UTF-8.")
    return printable(data.decode(found["encoding"], errors="replace"))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)).replace("\N{NO-BREAK SPACE}", " ")


def tidy(text: str) -> str:
    """Single spaces between words, and no empty lines."""
    if text.isprintable():
        return " ".join(text.split())
    lines = (" ".join(line.split()) for line in printable(text).split("\n"))
    return "\n".join(filter(None, lines))
