"""Gives meaning to what a page shows only by its looks."""

from lxml.etree import _Element as Element

from knowledge.readers.notices import SIGNAL_WORDS
from knowledge.readers.typed import could_be_heading, section_level

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def repair(root: Element) -> None:
    for raised in root.iter("sup"):  # Ten cubed must not read as 103.
        for part in raised.iter():
            part.text = part.text and part.text.translate(_RAISED)
    for bold in root.iter("b", "strong"):
        _punctuate_signal_word(bold)
    if next(root.iter("h1", "h2", "h3", "h4"), None) is None:
        for paragraph in root.iterfind(".//p"):
            _promote_to_heading(paragraph)


def _punctuate_signal_word(bold: Element) -> None:
    """A bold "Warning" before a new sentence is a label, with or without its colon."""
    if (bold.text or "").strip().upper() in SIGNAL_WORDS and (bold.tail or "").lstrip()[
        :1
    ].isupper():
        bold.text = f"{bold.text}: "


def _promote_to_heading(paragraph: Element) -> None:
    """An author who used no heading styles made headings bold, or numbered them."""
    if next(paragraph.iterancestors("td", "th", "li", "dd", "blockquote", "p"), None) is not None:
        return
    text = " ".join(paragraph.xpath("string()").split())
    if not could_be_heading(text) or text.split()[0].strip(":!").upper() in SIGNAL_WORDS:
        return
    is_bold = not "".join(
        paragraph.xpath(".//text()[not(ancestor::b or ancestor::strong)]")
    ).strip()
    if level := section_level(text) or is_bold:
        paragraph.tag = f"h{min(int(level), 9)}"
