"""What was changed: each record of a change with its hunks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agents.local.onset.scene import LOOKBACK, Clue, Scene
from agents.report import Citation
from agents.tools.likeness import overlap, topics
from knowledge.readers.signals.values import SignalKind

LINES_QUOTED = 5
_EDIT = re.compile(r"(?:^[+-].*\n?)+", re.MULTILINE)
_INERT = re.compile(r"(?i)\.(?:md|rst|s?css|svg|po)$|(?:^|/)(?:docs?|tests?)/|changelog|_test\.")


@dataclass(frozen=True, eq=False)
class Change:
    record: Clue | None
    hunks: tuple[Clue, ...]

    @property
    def clue(self) -> Clue:
        """That which dates it."""
        return self.record or self.hunks[0]


def changes_in(scene: Scene) -> Iterator[Change]:
    records = scene.of_kind(SignalKind.CHANGE)
    shipped = {hunk: _record_of(hunk, records) for hunk in scene.of_kind(SignalKind.DIFF)}
    for record in records:
        yield Change(record, tuple(hunk for hunk in shipped if shipped[hunk] is record))
    yield from (Change(None, (hunk,)) for hunk in shipped if not shipped[hunk])


def edits(hunk: Clue) -> list[str]:
    """Each stretch of removed and added lines that is short enough to quote."""
    stretches = []
    for run in _EDIT.findall(hunk.evidence.text):
        lines = run.splitlines()
        starts = range(max(len(lines) - LINES_QUOTED, 0) + 1)
        stretches += ["\n".join(lines[at : at + LINES_QUOTED]) for at in starts]
    return [each for each in stretches if any(map(str.isalnum, each))]


def telling_edit(hunk: Clue, words: frozenset[str]) -> Citation:
    best = max(edits(hunk), key=lambda it: (overlap(topics(it), words), -len(it)))
    return Citation(evidence_id=hunk.evidence.id, quote=best)


def can_run(hunk: Clue) -> bool:
    return bool(edits(hunk)) and not _INERT.search(hunk.signal.name)


def _record_of(hunk: Clue, records: list[Clue]) -> Clue | None:
    """The first that names its commit; else the likest of those that could have shipped it."""
    records = sorted(records, key=lambda record: -record.lead_over(records[0]))
    for ref in hunk.signal.refs:
        if named := [record for record in records if ref in record.signal.refs]:
            return named[0]
    possible = [record for record in records if 0 <= hunk.lead_over(record) <= LOOKBACK]
    likest = max(possible, key=lambda it: overlap(it.words, hunk.words), default=None)
    if likest and overlap(likest.words, hunk.words) >= 2:
        return likest
    releases = [record for record in possible if record.signal.refs]
    return releases[0] if releases and (hunk.signal.at or len(releases) == 1) else None
