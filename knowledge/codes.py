"""Fault codes: reading them as people type them and as manuals write them.

A code is either numbered (`E-045`, `ALARM:8`, `7200[3 - 9]`, `XX204`) or named (a flag such as
`OIL_TOO_HOT`, or a whole message). A compound code such as `OIL_HOT_E045` is both.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

MAX_CODE_CHARS = 200
MAX_NAME_CHARS = 80
MAX_RANGE = 100  # "E101 to E104" names four codes; a wider span is no list of faults.

KINDS = {
    **dict.fromkeys(["error", "err", "er"], "e"),
    **dict.fromkeys(["fault", "flt"], "f"),
    **dict.fromkeys(["alarm", "alm", "al"], "a"),
    **dict.fromkeys(["warning", "warn", "wrn"], "w"),
    **dict.fromkeys(["code", "no", "nr", "id", "trip", "event", "dtc"], ""),
}
_KIND = "|".join(sorted(KINDS, key=len, reverse=True))
_NUMBERED = re.compile(
    rf"""(?<![a-z0-9])
    (?:(?P<kind>{_KIND})(?:[ _](?:code|number|no)\b)?[\s:=\#._-]{{0,3}})?
    (?:(?P<letters>(?!xx|0x)[a-z]{{1,5}}?)[-_.]?)??
    (?P<number>0x[0-9a-f]{{1,8}}|x{{2,4}}\d{{1,6}}|\d{{1,10}}x{{0,3}})
    (?:\s?(?:-|–|to|\.\.)\s?(?P=letters)-?(?P<last>\d{{1,10}})
      |(?:\s?[\[(]\s?|,?\s?sub(?:[ -]?code)?:?\s?|[-./]|(?P<infix>[a-z]))
       (?P<sub>\d{{1,6}}|(?<=\[)x{{1,3}})(?:\s?[-–]\s?(?P<sub_last>\d{{1,6}}))?(?:\s?[\])])?
      |(?P<suffix>[a-z]{{1,2}}))?
    (?![a-z0-9]|\.\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_FLAG = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_QUOTED = re.compile(r"[\"“]([^\"“”]{8,200})[\"”]")
_KIND_IN_CONTEXT = re.compile(r"\b(error|fault|alarm|warning)s?\b", re.IGNORECASE)
_CODE_COLUMN = re.compile(r"\b(codes?|errors?|faults?|alarms?|warnings?|id|dtc)\b", re.IGNORECASE)
_NAME_COLUMN = re.compile(r"\b(title|name|message|display)\b", re.IGNORECASE)
_AFTER_KEY = re.compile(r"\s?[-–—:=(]|\s*$")
_BETWEEN_CODES = re.compile(r"\s?(?:[,/&]|and|or)\s?")


class Match(IntEnum):
    """How surely a typed code means a written one."""

    NONE = 0
    LOOSE = 1  # Another word for its kind, or a subcode left out.
    GENERAL = 2  # The written code covers it with a wildcard, or has no subcode.
    EXACT = 3


@dataclass(frozen=True, slots=True)
class Code:
    words: tuple[str, ...]  # Its name or message, without the number.
    numbers: tuple[str, ...] = ()  # Without leading zeros; "x" is any digit. Several for a range.
    kind: str = ""  # From a word such as "alarm".
    letters: str = ""
    subcodes: range | None = None


@lru_cache(maxsize=4096)
def parse(text: str) -> Code:
    text = unicodedata.normalize("NFKC", text[:MAX_CODE_CHARS]).lower().strip()
    text = re.sub(r"^([a-z](?= \d\d)|[a-z]{1,4}(?= \d+$)) ", r"\1-", text)  # "E 45"
    text = re.sub(r"(?<=\d{3})[ :,] ?(\d{1,3})$", r"[\1]", text)  # "7200 4"
    candidates = [found for found in _NUMBERED.finditer(text) if _stands_as_code(found)]
    if not candidates:
        return Code(_words(text))
    found = max(candidates, key=lambda found: bool(found["kind"]))
    return Code(
        words=_words(f"{text[: found.start()]} {text[found.end() :]}"),
        numbers=_numbers(found),
        kind=KINDS.get(found["kind"], ""),
        letters=found["letters"] or "",
        subcodes=_subcodes(found),
    )


def match(typed: str, written: str) -> Match:
    ours, theirs = parse(typed), parse(written)
    if not (ours.numbers and theirs.numbers):
        return _match_words(ours.words, theirs.words)
    if "_" in typed and ours.words and theirs.words and not {*ours.words} & {*theirs.words}:
        return Match.NONE
    return min(
        _match_numbers(ours.numbers[0], theirs.numbers),
        _match_kinds(ours, theirs),
        _match_subcodes(ours.subcodes, theirs.subcodes),
    )


def same_code(typed: str, written: str) -> bool:
    return match(typed, written) > Match.NONE


def about_another_code(typed: str, written: Sequence[str]) -> bool:
    """Whether text filed under the `written` codes explains some other numbered fault."""
    code = parse(typed)
    return (
        bool(code.numbers)
        and (not code.words or " " not in typed.strip() or bool(code.kind))
        and any(parse(other).numbers for other in written)
        and not any(same_code(typed, other) for other in written)
    )


def index_keys(written: str) -> set[str]:
    """The keys a written code is filed under. Any code that matches it has one among its probes."""
    code = parse(written)
    return {*code.numbers, *_endings(code.words)}


def probes(typed: str) -> set[str]:
    code = parse(typed)
    keys = _endings(code.words)
    for number in code.numbers[:1]:
        keys.add(number)
        for cut in range(1, len(number)):
            keys.add(number[:cut] + "x" * (len(number) - cut))
        keys.update("xx" + number[cut:] for cut in range(len(number)))
    return keys


def in_heading(heading: str, context: str = "") -> list[str]:
    """The codes a heading is about. `context` is the headings above it."""
    heading = heading[:MAX_CODE_CHARS]
    flags = _FLAG.findall(heading)
    numbered = mentioned(_FLAG.sub(" ", heading)) or leading(heading, context, min_digits=3)
    return _unique([*numbered, *flags, *_QUOTED.findall(heading)])


def in_row(cells: Sequence[tuple[str, str]], context: str = "") -> list[str]:
    """The codes a table's row is about: its key, and the message shown with that key."""
    codes: list[str] = []
    keyed = bool(_KIND_IN_CONTEXT.search(context))
    for column, (header, value) in enumerate(cells):
        header = header.replace("_", " ")
        if column == 0 or _CODE_COLUMN.search(header):
            kind_from = header if _KIND_IN_CONTEXT.search(header) else context
            bare = (keyed or bool(_CODE_COLUMN.search(header))) and not codes
            codes += leading(value, kind_from, bare=bare)
    names = [value for header, value in cells if _NAME_COLUMN.search(header)] if codes else []
    if cells and not codes and (keyed or _KIND_IN_CONTEXT.search(cells[0][0])):
        names = [cells[0][1]]  # A display's own letters, such as "oL", or a whole message.
    return _unique([*codes, *(name for name in names if len(name) <= MAX_NAME_CHARS)])


def leading(text: str, context: str = "", *, bare: bool = True, min_digits: int = 1) -> list[str]:
    """The codes that open an entry, as in "33 - supply too low". Bare numbers take their kind
    from the context, and count only when set off from the words that follow."""
    text = text[:MAX_CODE_CHARS].lstrip("\"“'#[ ")
    if flag := _FLAG.match(text):
        return [flag[0]] if _AFTER_KEY.match(text, flag.end()) else []
    codes, start = [], 0
    while found := _NUMBERED.match(text, start):
        start = found.end()
        separator = _BETWEEN_CODES.match(text, start)
        set_off = separator or _AFTER_KEY.match(text, start)
        marked = _is_marked(found) or found["letters"] in {"A", "E", "F"}
        if marked and (set_off or text[start:].lstrip()[:1].isupper()):
            codes.append(found[0])
        elif bare and set_off and _is_bare_number(found, min_digits):
            kinds = {kind.lower() for kind in _KIND_IN_CONTEXT.findall(context)}
            codes.append(f"{kinds.pop()} {found[0]}" if len(kinds) == 1 else found[0])
        if not separator:
            break
        start = separator.end()
    return codes


def mentioned(text: str) -> list[str]:
    """Numbered codes that running text marks as such, by a word or by their letters."""
    return _unique(found[0] for found in _NUMBERED.finditer(text) if _is_marked(found))


def _is_marked(found: re.Match[str]) -> bool:
    if kind := found["kind"]:
        return kind.lower() not in {"no", "id"}
    letters = found["letters"] or ""
    return (letters.isupper() and len(found["number"]) > 1) or found["number"][:2].lower() == "xx"


def _is_bare_number(found: re.Match[str], min_digits: int) -> bool:
    dotted = "." in found[0] and len(found["number"]) < 3  # A section's number, or a quantity.
    return not (found["letters"] or found["suffix"] or dotted) and len(found[0]) >= min_digits


def _stands_as_code(found: re.Match[str]) -> bool:
    """A number inside a message is a reading or a version unless its place says otherwise."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found["kind"] or not _words(before + after):
        return True
    digits, letters = len(found["number"]), len(found["letters"] or "")
    if not _words(before):
        return digits > 1 or letters == 1
    return not _words(after) and len(before.split()) <= 2 and digits + bool(letters) >= 3


def _numbers(found: re.Match[str]) -> tuple[str, ...]:
    number = found["number"]
    if re.fullmatch("0x[0-9a-f]+", number):
        return (str(int(number, 16)),)
    if number.startswith("x"):
        return ("xx" + number.lstrip("x"),)
    if found["last"] and number.isdigit() and 0 < int(found["last"]) - int(number) <= MAX_RANGE:
        return tuple(map(str, range(int(number), int(found["last"]) + 1)))
    return ((number.lstrip("0") or "0") + (found["suffix"] or ""),)


def _subcodes(found: re.Match[str]) -> range | None:
    first, last = found["sub"], found["sub_last"]
    if not first and (late := re.search(r"\[(\d{1,6})\]", found.string[found.end() :])):
        first = late[1]  # Some displays put the message between the code and its subcode.
    return range(int(first), int(last or first) + 1) if first and first.isdigit() else None


def _match_numbers(typed: str, written: tuple[str, ...]) -> Match:
    if typed in written:
        return Match.EXACT
    pattern = written[0].replace("xx", r"\d*", written[0].startswith("xx")).replace("x", r"\d")
    return Match.GENERAL if re.fullmatch(pattern, typed) else Match.NONE


def _match_kinds(typed: Code, written: Code) -> Match:
    ours, theirs = typed.letters or typed.kind, written.letters or written.kind
    if ours == theirs or not ours:
        return Match.EXACT
    if not theirs:
        return Match.GENERAL if ours in KINDS.values() else Match.LOOSE
    if typed.letters and written.letters:
        return Match.NONE
    # People say "error" and "fault" for each other, and any such word for a lettered code.
    return Match.LOOSE if written.letters or {ours, theirs} == {"e", "f"} else Match.NONE


def _match_subcodes(typed: range | None, written: range | None) -> Match:
    if typed and written:
        return Match.EXACT if typed[0] in written else Match.NONE
    return Match.GENERAL if typed else Match.LOOSE if written else Match.EXACT


def _match_words(typed: tuple[str, ...], written: tuple[str, ...]) -> Match:
    """A flag is the same flag behind the prefix of its module."""
    if typed and "".join(typed) == "".join(written):
        return Match.EXACT
    shorter, longer = sorted((typed, written), key=len)
    return Match.GENERAL if len(shorter) > 1 and longer[-len(shorter) :] == shorter else Match.NONE


def _endings(words: tuple[str, ...]) -> set[str]:
    return {"".join(words), "".join(words[-2:])} - {""}


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text))


def _unique(codes: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(code.strip() for code in codes))
