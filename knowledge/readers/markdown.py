"""Markdown as GitHub renders it, with front matter and MkDocs' admonitions and tabs."""

import re
from pathlib import Path
from textwrap import dedent

from cmarkgfm import Options, markdown_to_html_with_extensions

from knowledge.readers.blocks import Reading, Unreadable
from knowledge.readers.characters import read_text
from knowledge.readers.html import html_blocks
from knowledge.readers.nesting import check_depth
from knowledge.readers.pages import single_page
from knowledge.readers.yaml_tree import top_level_values

_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*\n((?:#.*\n|\n)*[\w\"' -]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FENCE_OR_BOX = re.compile(
    r"""^[ ]*+(?P<fence>```++|~~~++)[^`\n]*\n (?:.*\n)*? (?:[ ]*+(?P=fence)|.*\Z)
      | ^(?P<indent>[ ]*+) (?: (?:!!!|\?\?\?\+?)[ ]++(?P<label>\w++)[ \w]*+ | ===[ ](?=") )
        (?:"(?P<title>.*)")?[ ]*+\n
        (?P<body>(?:(?P=indent)(?:[ ]{4}|\t).*\n|[ \t]*+\n)*+)""",
    re.MULTILINE | re.VERBOSE,
)
_ALERT = re.compile(r"<blockquote>\n<p>\[!(\w+)\]")
_CLOSING_TAG = re.compile(r"</(\w+)\s*>")
_BARE_TAG = re.compile(r"<(?=[?a-z])(?!\w++\s++[\w:-]++=|\w++ ?/>)([\w:-]*+)", re.IGNORECASE)
NEVER_CLOSED = frozenset({"br", "hr", "li", "p", "td", "th", "tr"})


def read(path: Path) -> Reading:
    text = read_text(path) + "\n"
    metadata: dict[str, str] = {}
    if front_matter := _FRONT_MATTER.match(text):
        metadata = _metadata(front_matter[1])
        text = text[front_matter.end() :]
    markup = markdown_to_html_with_extensions(
        _unboxed(text, depth=0),
        options=Options.CMARK_OPT_UNSAFE,  # Keeps embedded HTML, which is read and never served.
        extensions=["table"],
    )
    markup = _ALERT.sub(r'<blockquote class="\1"><p>', _with_placeholders(markup))
    return single_page(html_blocks(markup), metadata)


def _metadata(front_matter: str) -> dict[str, str]:
    try:
        return top_level_values(front_matter)
    except Unreadable:  # People write "title: Press: alarms", which is not YAML.
        pairs = (line.partition(":") for line in front_matter.split("\n"))
        return {key.strip().lower(): value.strip(" \t\"'") for key, _, value in pairs if value}


def _with_placeholders(markup: str) -> str:
    """Keep words such as <speed>, which look like tags but are never closed."""
    tags = NEVER_CLOSED.union(name.lower() for name in _CLOSING_TAG.findall(markup))
    return _BARE_TAG.sub(lambda tag: tag[0] if tag[1].lower() in tags else f"&lt;{tag[1]}", markup)


def _unboxed(text: str, depth: int) -> str:
    """Rewrite MkDocs' indented boxes, which would otherwise be taken for code."""
    check_depth(depth)

    def rewrite(box: re.Match[str]) -> str:
        if box["fence"]:
            return box[0]
        body = _unboxed(dedent(box["body"]), depth + 1)
        parts = [f'<div class="{box["label"] or ""}">', box["title"] or "", body, "</div>\n"]
        return "".join(f"{box['indent']}{line}\n" for line in "\n\n".join(parts).split("\n"))

    return _FENCE_OR_BOX.sub(rewrite, text)
