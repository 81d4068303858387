"""Where sentences begin and end, and whether a claim is made of whole ones."""

import re
from collections.abc import Iterator, Sequence

from agents.verifier.units import UNITS
from knowledge.passages.splitting import sentences as cut_line
from knowledge.readers.tables import looks_like_code

_MARKER = r"(?:[-*•>]|#{1,6}|\(?\d{1,2}[.)]|\(?[a-z]\))"
_ITEM = re.compile(rf"{_MARKER}\s+")
_LEFT_OPEN = re.compile(
    r"(?:,|n't|\b(?i:not|never|no|cannot|if|unless|when|until|without|before|after|only)"
    r"|\b(?:and|or|the|an?|to|of|is|are|in|with|for|by|from|than))$"
)
_CONDITION = re.compile(r"\b(?:if|unless|when(?:ever)?|until|only|provided|while|except)\b", re.I)
_DENIAL = re.compile(r"\b(?:not|never|no|none|cannot|avoid|wrong|false|myth|ruled out)\b|n't", re.I)
_FORBIDDING_LEAD_IN = re.compile(
    r"(?:^|[,:] )(?:(?:do not|don't|never|avoid)\b|(?!if|when)[^,:]{0,80}\b(?:must not|must never"
    r"|not (?:caused|due)|ruled out|prohibited|forbidden)\b)[^,:]{0,80}:$",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"\b(?:it|this|that|they|these|those|them|otherwise|then|so)\b", re.I)
_MEGA = re.compile(r"(?<=\d)( ?)M(?=Pa|[WΩVA]\b)")
_PUNCTUATION = str.maketrans("‘’“”", "''\"\"", "`")
_RULE = re.compile(r"[-:| ]+")
_MAX_LABEL_CHARS = 80


def split(text: str) -> list[str]:
    """Sentences, list items and table rows, each with the lead-in that forbids it, if any."""
    found: list[str] = []
    forbidding = ""
    for line in _lines(text):
        for sentence in cut_line(line):
            found.append(f"{forbidding} {sentence}".strip())
        if line.endswith(":"):
            forbidding = sentence if _FORBIDDING_LEAD_IN.search(sentence) else ""
    return [sentence for sentence in found if sentence]


def under_headers(text: str) -> str:
    """The text with each table cell behind the name of its column, so that a row reads alone."""
    lines: list[str] = []
    headers: list[str] = []
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if len(cells) == 1:
            headers = []
        elif _RULE.fullmatch(line):
            line = "|"
        elif len(cells) == len(headers):
            line = " | ".join(map(_labelled, headers, cells))
        elif not any(looks_like_code(cell) or ": " in cell or cell.endswith(".") for cell in cells):
            headers = cells
        lines.append(line)
    return "\n".join(lines)


def fold(text: str) -> str:
    """The text without differences of spacing, letter case or closing punctuation."""
    text = _MEGA.sub(r"\1mega", text)  # Folding would make 5 MW of 5 mW.
    return " ".join(text.translate(_PUNCTUATION).casefold().split()).rstrip(".!:;, ")


def is_whole_quote(claim: str, evidence: Sequence[str]) -> bool:
    """Whether the claim repeats whole sentences, so that nothing said of them is left out."""
    sources = [split(text) for text in evidence]
    pieces = split(claim)
    if any(_is_run(" ".join(pieces), source) for source in sources):
        return True
    return (
        len(pieces) > 1
        and not any(_POINTS_BACK.search(piece) for piece in pieces[1:])
        and all(any(_is_run(piece, source) for source in sources) for piece in pieces)
    )


def dropped_condition(claim: str, sentences: Sequence[str]) -> str | None:
    """The sentence that the claim was cut from, when the part cut off holds a condition."""
    fragment = fold(claim)
    for sentence in sentences:
        before, found, after = fold(sentence).partition(fragment)
        if found and _CONDITION.search(f"{before.rpartition('|')[2]} {after.partition('|')[0]}"):
            return sentence
    return None


def _labelled(header: str, cell: str) -> str:
    """Under "Trip (°C)", 85 reads "Trip: 85 °C"."""
    name, _, unit = header.rstrip(")]").replace("[", "(").rpartition("(")
    if name and cell[-1:].isdigit() and (unit in UNITS or unit.lower() in UNITS):
        return f"{name.strip()}: {cell} {unit}"
    return f"{header}: {cell}"


def _is_run(claim: str, sentences: Sequence[str]) -> bool:
    """Whether the claim is consecutive sentences, labelled values or cells."""
    wanted = _without_stops(fold(claim))
    joined, starts, ends = "", [], set()
    for sentence in sentences:
        for unit, can_end in _units(sentence):
            starts.append(len(joined))
            joined += _without_stops(fold(unit)) + " "
            if can_end:
                ends.add(len(joined) - 1)
    return bool(wanted) and any(
        start + len(wanted) in ends and joined.startswith(wanted, start) for start in starts
    )


def _without_stops(text: str) -> str:
    return re.sub(r" ?[.!:;]+(?= )| \|(?= )", "", text.strip("| "))


def _units(sentence: str) -> Iterator[tuple[str, bool]]:
    """The parts that a quote may start with, and whether it may also end with each."""
    for cell in sentence.strip("| ").split(" | "):
        label, colon, value = cell.partition(": ")
        if colon and _is_plain_label(label):
            yield label, False
            yield value, True
        else:
            yield cell, True


def _is_plain_label(text: str) -> bool:
    return len(text) <= _MAX_LABEL_CHARS and not (_CONDITION.search(text) or _DENIAL.search(text))


def _lines(text: str) -> Iterator[str]:
    """Lines without their list markers, joined again where a sentence was only wrapped."""
    pending: list[str] = []
    for raw in text.splitlines():
        line = " ".join(raw.split())
        item = _ITEM.match(line)
        if pending and (item or not line or not _continues(pending[-1], line)):
            yield " ".join(pending)
            pending = []
        if line:
            pending.append(line[item.end() :] if item else line)
    if pending:
        yield " ".join(pending)


def _continues(previous: str, line: str) -> bool:
    if previous.endswith((".", "!", "?", ":", "|")) or " | " in line:
        return False
    mid_sentence = previous[-1].isalnum() and line.split()[0].rstrip(",.").isalpha()
    return bool(_LEFT_OPEN.search(previous[-12:])) or (mid_sentence and line[0].islower())
