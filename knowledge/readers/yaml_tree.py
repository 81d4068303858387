"""YAML as a tree that keeps its comments, and its values as they were written."""

import re
from dataclasses import dataclass, field

import yaml

from knowledge.readers.blocks import Unreadable
from knowledge.readers.characters import tidy
from knowledge.readers.limits import MAX_ALIASED_CHARACTERS
from knowledge.readers.nesting import check_depth

_SOFT_BREAK = re.compile(r"(?<=[^\n])\n(?![ \t]*+(?:\n|[-*•] |\d+[.)] |\w++:\s))")


@dataclass(slots=True)
class Node:
    key: str = ""  # Empty for an entry of a list.
    value: str = ""
    children: list["Node"] = field(default_factory=list)
    is_mapping: bool = False
    above: str = ""  # The comments before it, as written.
    beside: str = ""  # The comment on its own line.
    size: int = 1  # Characters, its children's included.
    height: int = 0


def parse(text: str) -> Node:
    """A list of the file's documents."""
    builder = _Builder(text)
    try:
        for event in yaml.parse(text, Loader=yaml.CBaseLoader):
            builder.take(event)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", "a character is not allowed")
        raise Unreadable(
            f"The YAML is not valid{where}: {problem}. Correct it and upload it again."
        ) from error
    return builder.root


def unwrap(text: str) -> str:
    """Join wrapped lines. Paragraphs, list items and settings keep a line of their own."""
    return tidy(_SOFT_BREAK.sub(" ", text)) if "\n" in text else tidy(text)


def top_level_values(text: str) -> dict[str, str]:
    return {
        node.key.lower(): node.value
        or ", ".join(child.value for child in node.children if child.value)
        for document in parse(text).children
        for node in document.children
        if node.key
    }


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = Node()
        self.open = [self.root]
        self.keyed: Node | None = None  # A key that waits for its value.
        self.last = self.root
        self.position = 0
        self.comments = ""
        self.anchors: dict[str, Node] = {}
        self.aliased = 0

    def take(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.NodeEvent):
            self._read_comments(event)
            self._add(event)
        elif isinstance(event, yaml.CollectionEndEvent):
            node = self.open.pop()
            node.size += sum(child.size for child in node.children)
            node.height = 1 + max((child.height for child in node.children), default=0)
        elif isinstance(event, yaml.StreamEndEvent):
            self._read_comments(event)
            self.root.children.append(Node(above=self.comments))

    def _read_comments(self, event: yaml.Event) -> None:
        """The parser skips comments, so they are found in the gaps between what it reports."""
        assert event.start_mark is not None
        assert event.end_mark is not None
        gap = self.text[self.position : event.start_mark.index]
        if "#" in gap:
            if self.position and self.text[self.position - 1] != "\n":
                same_line, _, gap = gap.partition("\n")
                self.last.beside += tidy(same_line.partition("#")[2])
            self.comments += "".join(line.partition("#")[2] + "\n" for line in gap.split("\n"))
        self.position = max(self.position, event.end_mark.index)

    def _add(self, event: yaml.NodeEvent) -> None:
        parent = self.open[-1]
        is_key = parent.is_mapping and self.keyed is None
        node = self.last = self.keyed or Node()
        if self.keyed is None:
            node.above, self.comments = self.comments, ""
            parent.children.append(node)
        self.keyed = None
        if isinstance(event, yaml.AliasEvent):
            self._repeat(str(event.anchor), node)
        elif isinstance(event, yaml.ScalarEvent):
            node.value = unwrap(event.value)
            node.size += len(node.value)
        else:
            node.is_mapping = isinstance(event, yaml.MappingStartEvent)
            self.open.append(node)
            check_depth(len(self.open))
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = node
        if is_key and self.open[-1] is parent:
            node.key, node.value, self.keyed = node.value, "", node

    def _repeat(self, anchor: str, node: Node) -> None:
        original = self.anchors.get(anchor)
        if original is None or any(original is ancestor for ancestor in self.open):
            node.value = f"*{anchor}"
            return
        self.aliased += original.size
        if self.aliased > MAX_ALIASED_CHARACTERS:
            raise Unreadable(
                f"The YAML's aliases repeat more than the limit of {MAX_ALIASED_CHARACTERS:,} "
                "characters. Use fewer aliases within aliases."
            )
        check_depth(len(self.open) + original.height)
        node.value, node.children = original.value, original.children
        node.is_mapping, node.height = original.is_mapping, original.height
        node.size += original.size
