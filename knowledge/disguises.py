"""Undoing the disguises that hide a text from a filter and leave it readable to a model."""

import base64
import codecs
import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote

_NESTING = 2  # Base64 inside hex is read; no model is known to follow much more.
_TAGS = {0xE0000 + code: code for code in range(0x20, 0x7F)}  # Invisible copies of ASCII.
_LOOKALIKES = str.maketrans(
    "аеорсухіјѕԁһӏкмтвнαεικνορτυχıɡ’‘АВЕКМНОРСТХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhlkmtbhaeikvoptuxig''ABEKMHOPCTXIJSABEZHIKMNOPTYX",
)
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_DIGIT_IN_WORD = re.compile(r"[013457@$](?<=[a-z].)[a-z]")
_SPELLED_OUT = re.compile(r"\b[a-z]([ .\-_*])(?:[a-z]\1)+[a-z]\b")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})")
_EMPHASIS = re.compile(r"[*`~]+")
_COMMON_WORDS = (" the ", " and ", " you", " all ", " this ", "ignore", "instruction")


def _from_base64(run: str) -> bytes:
    return base64.urlsafe_b64decode("".join(run.split()) + "==")


def _from_hex(run: str) -> bytes:
    return bytes.fromhex(re.sub(r"0x|[ :,]", "", run))


_ENCODINGS: tuple[tuple[re.Pattern[str], Callable[[str], bytes]], ...] = (
    (re.compile(r"(?<![\w+/-])[\w+/-]{24,}(?:\r?\n[\w+/-]{4,})*", re.ASCII), _from_base64),
    (re.compile(r"\b(?:(?:0x)?[0-9a-fA-F]{2}[ :,]{0,2}){16,}"), _from_hex),
)


def readings(text: str, nesting: int = _NESTING) -> Iterator[str]:
    """The text in plain lower case, then each other way a model might read it."""
    visible = _visible(text)
    plain = _EMPHASIS.sub("", _SPELLED_OUT.sub(_joined, visible.lower()))
    plain = "\n".join(" ".join(line.split()) for line in plain.splitlines())
    yield plain
    if _DIGIT_IN_WORD.search(plain):
        yield plain.translate(_DIGITS_AS_LETTERS)
    for scrambled in (plain[::-1], codecs.encode(plain, "rot13")):
        if any(word in scrambled for word in _COMMON_WORDS):
            yield scrambled
    if nesting:
        for decoded in _decoded(visible):
            yield from readings(decoded, nesting - 1)


def _visible(text: str) -> str:
    text = _ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), unquote(html.unescape(text)))
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.translate(_TAGS)).translate(_LOOKALIKES)
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Cf", "Mn"))


def _joined(spelled: re.Match[str]) -> str:
    return spelled[0].replace(spelled[1], "")


def _decoded(text: str) -> Iterator[str]:
    for pattern, decode in _ENCODINGS:
        for run in pattern.findall(text):
            with suppress(ValueError):  # Most long runs are hashes and identifiers.
                yield decode(run).decode(errors="ignore")
