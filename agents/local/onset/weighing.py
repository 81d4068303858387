"""Weighing each change and each earlier departure as the cause of the symptom.

It must come first. It then counts for more the closer it is in time, the more words it shares with
the complaint and with what followed it, and if a runbook speaks of it and of the symptom together.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agents.evidence import Bearing
from agents.findings import Finding
from agents.local.onset import disputes
from agents.local.onset.changes import (
    Change,
    can_run,
    changes_in,
    edits,
    is_a_switch,
    is_logged,
    new_values,
    telling_edit,
)
from agents.local.onset.relating import Aftermath
from agents.local.onset.runbooks import Runbooks
from agents.local.onset.scene import LOOKBACK, Clue, Scene
from agents.report import Citation
from agents.tools.likeness import particular, topics
from agents.tools.moments import seconds_after
from knowledge.readers.signals.values import SignalKind

LEAST_SCORE = 0.36
# What each of these is worth, in shared words:
RUNBOOK = 1.5
UNDESCRIBED = 1.3  # A change that does not say what it changed, so that nothing clears it.
EDITED = 0.6  # The sight of a line that it changed and that runs.
DRASTIC = 0.8  # A number that it changed threefold or more.
SAME_VALUE = 1  # Such a number, old or new, in a later entry of the log.
SET_OFF = 1  # The build-up to the symptom began just after it.
MOVED_FIRST = 1.1  # A series that moved before the symptom; 0.4 of this if with it.
ALONE = 0.8  # Besides, if no other series had.
NEWS = 0.6  # Each word, up to four, that an error adds to the complaint.
# What is left of the score:
UNDATED = 0.75
DISPUTED = 0.6
UNDER_WAY = 0.5  # The trouble was already building up.
NEIGHBOUR = 0.85  # Other changes name the machine, and this one does not.
SECOND_HAND = 0.75  # A departure has a cause of its own, which a change has not.

TOGETHER_SECONDS = 60
JUST_AFTER_SECONDS = 900
ROUGHLY_SECONDS = 600  # How far out a time in a description may be.
# The parts of an entry that say where it was written and for whom, but not what happened.
_INCIDENTAL = re.compile(r"(?<!\S)[^\s/]*/\S*|\[[^\]]{0,80}\]|[\w.]{1,40}=[^\s\"]*|^\S+: ")
# Whatever fails, it may fail in these words.
_COMMONPLACE = topics(
    "connection reset peer closed refused socket pipe client retry attempt dependency unknown "
    "intermittent transient something wrong cancelled context read write send receive details "
    "session lost drop disconnect tcp"
)


@dataclass(frozen=True)
class Suspect:
    score: float
    clue: Clue
    words: frozenset[str]
    citations: tuple[Citation, ...]  # Itself, what followed it, then the symptom.
    runbook: Finding | None = None
    against: tuple[Citation, ...] = ()


def changes(scene: Scene, runbooks: Runbooks) -> Iterator[Suspect]:
    earlier = [it for it in changes_in(scene) if _came_first(it.clue, scene)]
    own = [it for it in earlier if scene.names_the_machine(it.clue)]
    for change in earlier:
        after = Aftermath(scene, change.clue)
        hunks: list[Clue | None] = [*filter(can_run, change.hunks)]
        weighed = (_change(change, hunk, after, runbooks) for hunk in hunks or [None])
        suspect = max(weighed, key=lambda it: it.score)
        if own and change not in own:
            suspect = _demoted(suspect, NEIGHBOUR)
        if scene.build_up and all(change.clue.lead_over(it) < 0 for it in scene.build_up):
            suspect = replace(suspect, score=UNDER_WAY * suspect.score)
        if against := tuple(disputes.against(change.clue, scene)):
            suspect = replace(_demoted(suspect, DISPUTED), against=against)
        yield suspect


def departures(scene: Scene, runbooks: Runbooks) -> Iterator[Suspect]:
    movers = [
        it for it in scene.episode if it.signal.after and it.lead_over(scene.symptom or it) > 0
    ]
    for clue in scene.episode:
        lead = clue.lead_over(scene.symptom or clue)
        if lead < -TOGETHER_SECONDS:
            continue
        after, name = Aftermath(scene, clue), clue.signal.name
        words = particular(
            scene.words_of(name if clue.signal.after else _INCIDENTAL.sub(" ", name))
        )
        news = words - scene.complaint - _COMMONPLACE
        runbook = runbooks.joining(words)
        shared = after.shared(words) + RUNBOOK * bool(runbook)
        if clue.signal.is_trouble:
            shared += NEWS * min(len(news), 4) - 0.8 * (not (after.effects or runbook))
        elif not after.effects:
            continue
        elif clue.signal.after and clue is not scene.symptom:
            shared += MOVED_FIRST * (1 if lead > 0 else 0.4) + after.alike(name)
            shared += ALONE * (movers == [clue])
        if news or (runbook and after.effects):
            score = SECOND_HAND * clue.weight * after.score(shared, words)
            yield Suspect(score, clue, words, (clue.citation, *after.chain(words)), runbook)


def _change(change: Change, hunk: Clue | None, after: Aftermath, runbooks: Runbooks) -> Suspect:
    record, scene = change.record, after.scene
    lines = " ".join(edits(hunk)) if hunk else ""
    text = " ".join([*(it.signal.name for it in (record, hunk) if it), lines])
    words = scene.words_of(text)
    around = (change.clue.words | (hunk or change.clue).words) - words
    runbook = runbooks.joining(words)
    shared = after.shared(words) + after.shared(around) / 2 + after.alike(text)
    shared += RUNBOOK * bool(runbook)
    if hunk:
        shared += EDITED + after.shared(scene.words_of(lines)) / 4
        gaps = (change.clue.lead_over(it) for it in scene.build_up if change.clue.signal.at)
        shared += SET_OFF * any(0 <= gap <= JUST_AFTER_SECONDS for gap in gaps)
        values = new_values(hunk)
        shared += DRASTIC * any(max(pair) >= 3 * min(pair) for pair in values)
        shared += SAME_VALUE * any(is_logged(it, after.effects) for pair in values for it in pair)
    elif change.hunks or not (after.effects or runbook):
        shared /= 3  # All it changed is only read, or only the complaint is like it.
    elif change.clue.signal.refs and not particular(scene.words_of(_INCIDENTAL.sub(" ", text))):
        shared += UNDESCRIBED
    elif is_a_switch(change.clue):
        shared += EDITED
    words = particular(words | around)
    is_dated = record and scene.symptom and scene.symptom.signal.at
    own = [
        *([telling_edit(hunk, after.words)] if hunk else []),
        *([record.citation] if record else []),
    ]
    score = after.score(shared, words) * (1 if is_dated else UNDATED)
    if not change.clue.signal.at and scene.of_kind(SignalKind.CHANGE):
        score *= UNDATED  # Changes are on record, and none of them owns to it.
    return Suspect(score, hunk or change.clue, words, (*own, *after.chain(words)), runbook)


def _demoted(suspect: Suspect, share: float) -> Suspect:
    """Behind its rivals, but still worth naming."""
    return replace(suspect, score=max(share * suspect.score, min(suspect.score, LEAST_SCORE)))


def _came_first(change: Clue, scene: Scene) -> bool:
    sign, at = scene.first_sign, change.signal.at
    if change.signal.bearing is Bearing.STALE and not (at and sign):
        return False
    if sign and sign.signal.at:
        return 0 <= change.lead_over(sign) <= LOOKBACK
    late = seconds_after(scene.said, at) if at else None
    return late is None or -LOOKBACK <= late <= ROUGHLY_SECONDS
