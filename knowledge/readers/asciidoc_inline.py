"""AsciiDoc's markup within a paragraph, as HTML."""

import re
from collections.abc import Mapping
from html import escape, unescape

BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "vbar": "|", "plus": "+", "deg": "°"}
LONGEST_ATTRIBUTE = 200  # Longer ones stay as names, so that they cannot multiply a file's size.

# Spans are bounded, so that a mark which never closes costs little.
_MARKUP = re.compile(
    r"""(?P<dropped> \(\(\(.{1,300}?\)\)\) | \[\[[\w:.,\ -]{1,200}\]\] | \\(?=[*_`#\[{<+|])
          | \b(?:indexterm|anchor|image|icon):[^\s\[]{0,300}\[[^\]]{0,300}\] )
      | (?<!\()\(\( (?P<term>\w[\w\ -]{0,100}) \)\)(?!\))
      | <<(?P<id>[\w:\#./-][^,<>]{0,200}) (?:,(?P<wording>.{0,300}?))? >>
      | (?P<macro>link:|xref:|mailto:|https?://|kbd:|btn:|menu:|footnote:|pass:|stem:|latexmath:)
          (?P<target>[^\s\[\]]{0,500}) \[(?P<label>[^\]]{0,1000})\]
      | \{(?P<attribute>[\w-]{1,50})\}
      | \^(?P<raised>[\w+-]{1,20})\^
      | ~(?P<lowered>\w{1,20})~
      | (?P<entity>&\#?\w{1,8};)
      | (?P<line_break>[ ]\+$)
      | (?<![\w\\]) (?P<verbatim>\+{1,3}) (?P<literal>[^\s+](?:.{0,300}?\S)??) (?P=verbatim) (?!\w)
      | (?<!\\) (?P<double>\*\*|__|\#\#) (?P<strong>[^\s*_\#].{0,1000}?) (?P=double)
      | (?<![\w\\]) (?:\[[\w.\ -]{1,30}\](?=\#))? (?P<mark>[*_`]|\#(?!<))
          (?P<marked>\S(?:.{0,1000}?\S)??) (?P=mark) (?![\w<])
      | (?P<special>[<>&])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def inline_html(text: str, attributes: Mapping[str, str]) -> str:
    def translate(found: re.Match[str]) -> str:
        match found.lastgroup:
            case "term" | "strong" | "marked":
                return inline_html(found[found.lastgroup], attributes)
            case "id" | "wording":
                return f'<a href="#">{inline_html(found[found.lastgroup].strip(), attributes)}</a>'
            case "label":
                return _macro(
                    found["macro"], found["target"], inline_html(found["label"], attributes)
                )
            case "attribute":
                value = attributes.get(
                    found["attribute"], BUILT_IN.get(found["attribute"], found[0])
                )
                return escape(value if len(value) <= LONGEST_ATTRIBUTE else found[0])
            case "literal" | "special" | "entity" | "lowered":
                return escape(unescape(found[found.lastgroup]))
            case "raised":
                return f"<sup>{found['raised']}</sup>"
            case "line_break":
                return "<br>"
        return ""

    return _MARKUP.sub(translate, text)


def _macro(name: str, target: str, label: str) -> str:
    if name == "xref:":
        return f'<a href="#">{label or escape(target)}</a>'
    if name == "footnote:":
        return f" ({label})"
    if name == "menu:":
        return f"{escape(target)} &gt; {label}"
    return label.removesuffix("^") or escape(name + target if "//" in name else target)
