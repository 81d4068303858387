"""Markdown as GitHub renders it, with front matter and MkDocs' admonitions and tabs."""

import re
from pathlib import Path
from textwrap import dedent

from cmarkgfm import Options, markdown_to_html_with_extensions

from knowledge.readers.blocks import Reading
from knowledge.readers.characters import read_text
from knowledge.readers.html import CONTAINERS, html_blocks
from knowledge.readers.pages import single_page
from knowledge.readers.yaml_tree import top_level_values

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:#.*\n)*[\w\"' -]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FENCE_OR_BOX = re.compile(
    r"""^(?P<fence>```+|~~~+)[^`\n]*\n (?:.*\n)*? (?:(?P=fence)|.*\Z)
      | ^(?P<indent>[ ]*) (?:(?:!!!|\?\?\?\+?)[ ]+(?P<label>\w+)[ \w]*|===[ ](?=")) (?:"(?P<title>.*)")?[ ]*\n
        (?P<body>(?:(?P=indent)(?:[ ]{4}|\t).*\n|[ \t]*\n)*)""",
    re.MULTILINE | re.VERBOSE,
)
_ALERT = re.compile(r"<blockquote>\n<p>\[!(\w+)\]")
_TAGS = CONTAINERS.union(
    "a abbr b big br cite code col colgroup del em font i iframe img ins kbd mark picture s samp "
    "script small source span strike strong style sub sup tt u var video".split()
)
# Manuals write placeholders such as <speed>, which a browser would swallow.
_NOT_A_TAG = re.compile(rf"<(?!!--|/?(?:{'|'.join(sorted(_TAGS))})[\s/>])", re.IGNORECASE)


def read(path: Path) -> Reading:
    text = read_text(path) + "\n"
    metadata: dict[str, str] = {}
    if front_matter := _FRONT_MATTER.match(text):
        metadata = top_level_values("\n" + front_matter[1])
        text = text[front_matter.end() :]
    markup = markdown_to_html_with_extensions(
        _FENCE_OR_BOX.sub(_unbox, text),
        options=Options.CMARK_OPT_UNSAFE,  # Keeps embedded HTML, which is read and never served.
        extensions=["table"],
    )
    markup = _ALERT.sub(r'<blockquote class="\1"><p>', _NOT_A_TAG.sub("&lt;", markup))
    return single_page(html_blocks(markup), metadata)


def _unbox(box: re.Match[str]) -> str:
    """Rewrite an indented MkDocs box, which would otherwise be taken for code."""
    if box["fence"]:
        return box[0]
    parts = [
        f'<div class="{box["label"] or ""}">',
        box["title"] or "",
        dedent(box["body"]),
        "</div>\n",
    ]
    return "".join(f"{box['indent']}{line}\n" for line in "\n\n".join(parts).split("\n"))
