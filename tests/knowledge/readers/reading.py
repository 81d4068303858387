"""Short ways to read a file made for a test."""

from pathlib import Path
from tempfile import TemporaryDirectory

from knowledge.readers import read

MARKS = {"paragraph": "", "row": "row: ", "code": "code: ", "notice": "! ", "log": "log: "}


def read_content(name, content):
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = read(path, name)
        return [block for page in reading.pages for block in page.blocks], reading.metadata


def blocks_of(name, content):
    return read_content(name, content)[0]


def outline(name, content):
    """Each block as one string, marked by its kind."""
    return [_mark(block) + block.text for block in blocks_of(name, content)]


def _mark(block):
    if block.kind == "heading":
        return "#" * block.level + " "
    if block.kind == "item":
        return "  " * (block.level - 1) + ("1. " if block.numbered else "- ")
    return MARKS[block.kind]
