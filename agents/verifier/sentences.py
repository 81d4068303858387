"""Reading text as sentences that each stand alone, whether prose, list items or table rows."""

import re
from collections.abc import Callable, Iterator

from agents.verifier.units import UNITS
from knowledge.passages.splitting import sentence_spans
from knowledge.passages.splitting import sentences as cut_line
from knowledge.readers.tables import LONGEST_HEADER, looks_like_code

_MARKER = r"(?:[-*•>]|#{1,6}|\(?\d{1,2}[.)]|\(?[a-z]\))"
_ITEM = re.compile(rf"{_MARKER}\s+")
_LEFT_OPEN = re.compile(
    r"(?:,|n't|\b(?i:not|never|no|cannot|if|unless|when|until|without|before|after|only)"
    r"|\b(?:and|or|the|an?|to|of|is|are|in|with|for|by|from|than))$"
)
_FORBIDDING = re.compile(
    r"(?:^|[,:] )(?:(?:do not|don't|never|avoid)\b|(?!if|when)[^,:]{0,80}\b(?:must not|must never"
    r"|not (?:caused|due)|ruled out|prohibited|forbidden)\b)[^,:]{0,80}:$",
    re.IGNORECASE,
)
_MEGA = re.compile(r"(?<=\d)( ?)M(?=Pa|[WΩVA]\b)")
_PUNCTUATION = str.maketrans("‘’“”", "''\"\"", "`")
_ABBREVIATION = re.compile(
    r"(?<![^\s(])(?<!\d )(?:(?:[A-Z]|Mrs?|Ms|Dr)\.(?= (?!Th[aei])[A-Z][a-z]{2})"
    r"|(?i:approx|ca|max|min|nom|fig|ref|rev|sect?|pos)\.(?= (?:[-−±]?\d|[A-Z]\b)))"
)
_MODEL = re.compile(r"[A-Za-z]{1,5}[- ]?\d+")
_RULE = re.compile(r"[-:| ]+")
_MAX_SENTENCE_CHARS = 600  # What is longer is a listing or a dump.
_MAX_LEAD_CHARS = 200  # A lead-in is repeated on every line below it.


def split(text: str, cut: Callable[[str], list[str]] = cut_line) -> list[str]:
    """Sentences, list items and table rows, each with the lead-in that forbids it, if any."""
    found: list[str] = []
    forbidding, in_list = "", False
    for line in _lines(text):
        item = _ITEM.match(line)
        if in_list and not item:
            forbidding = ""
        in_list = bool(item)
        sentences = cut(line[item.end() :] if item else line)
        found += [f"{forbidding} {sentence}".strip() for sentence in sentences]
        if line.endswith(":") and not item:
            forbids = len(sentences[-1]) <= _MAX_LEAD_CHARS and _FORBIDDING.search(sentences[-1])
            forbidding = sentences[-1] if forbids else ""
    return found


def under_headers(text: str) -> str:
    """The text with each table cell behind the name of its column, so that a row reads alone."""
    lines: list[str] = []
    headers: list[str] = []
    for line in text.splitlines():
        cells = _cells(line)
        if len(cells) == 1:
            headers = []
        elif _RULE.fullmatch(line):
            line = "|"
        elif len(cells) == len(headers):
            line = " | ".join(map(labelled, headers, cells))
        elif _could_be_headers(cells):
            headers = cells
        lines.append(line)
    return "\n".join(lines)


def standing_alone(text: str, heading: str) -> Iterator[tuple[str, str]]:
    """Each sentence or row of a passage as it is written, and as it reads without the others."""
    rows = dict(zip(text.splitlines(), under_headers(text).splitlines(), strict=False))
    for whole in whole_sentences(text):
        # A row that opens in lower case looks like the rest of the line above.
        for said in whole.splitlines() if " | " in whole else [whole]:
            quote = said[item.end() :] if (item := _ITEM.match(said)) else said
            if len(quote) <= _MAX_SENTENCE_CHARS and not heading.endswith(quote):
                yield quote, " ".join(rows.get(quote, quote).split())


def fold(text: str) -> str:
    """The text without differences of spacing, letter case or closing punctuation."""
    text = _MEGA.sub(r"\1mega", text)  # Folding would make 5 MW of 5 mW.
    return " ".join(text.translate(_PUNCTUATION).casefold().split()).rstrip(".!:;, ")


def whole_sentences(text: str) -> list[str]:
    """The sentences, of which none ends at the stop in "J. Smith" or "approx. 5"."""
    false_ends = {found.end() for found in _ABBREVIATION.finditer(text)}
    found, opening = [], None
    for start, end in sentence_spans(text):
        opening = start if opening is None else opening
        if end not in false_ends:
            found.append(text[opening:end].strip())
            opening = None
    return found


def _cells(line: str) -> list[str]:
    """A bar at the start alone follows an empty cell. Bars at both ends are a frame."""
    line = line.strip()
    if line.endswith("|"):
        line = line[:-1].removeprefix("|")
    return [cell.strip() for cell in line.split("|")]


def _could_be_headers(cells: list[str]) -> bool:
    """Models may head the columns, though one code among words is a row's key or its value."""
    models = [cell for cell in cells[1:] if _MODEL.fullmatch(cell)]
    labels = [cell for cell in cells if len(models) < 2 or cell not in models]
    return not any(
        looks_like_code(cell) or ": " in cell or cell.endswith(".") or len(cell) > LONGEST_HEADER
        for cell in labels
    )


def labelled(header: str, cell: str) -> str:
    """Under "Trip (°C)", 85 reads "Trip: 85 °C"."""
    name, _, unit = header.rstrip(")]").replace("[", "(").rpartition("(")
    if name and cell[-1:].isdigit() and (unit in UNITS or unit.lower() in UNITS):
        return f"{name.strip()}: {cell} {unit}"
    return f"{header}: {cell}" if header else cell


def _lines(text: str) -> Iterator[str]:
    """Lines, joined again where a sentence was only wrapped."""
    pending: list[str] = []
    for raw in text.splitlines():
        line = " ".join(raw.split())
        if pending and (not line or _ITEM.match(line) or not _continues(pending[-1], line)):
            yield " ".join(pending)
            pending = []
        if line:
            pending.append(line)
    if pending:
        yield " ".join(pending)


def _continues(previous: str, line: str) -> bool:
    if previous.endswith((".", "!", "?", ":", "|")) or " | " in line:
        return False
    mid_sentence = previous[-1].isalnum() and line.split()[0].rstrip(",.").isalpha()
    return bool(_LEFT_OPEN.search(previous[-12:])) or (mid_sentence and line[0].islower())
