"""Weighing each change and each earlier departure as the cause of the symptom.

It must come first. It then counts for more the closer it is in time, the more words it shares with
the complaint and with what followed it, and if a runbook speaks of it and of the symptom together.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import exp

from agents.case import Case
from agents.findings import Finding
from agents.local.onset.changes import Change, can_run, changes_in, edits, telling_edit, undoing
from agents.local.onset.runbooks import Runbooks
from agents.local.onset.scene import HOUR, LOOKBACK, MEASURED, Clue, Scene
from agents.report import Citation
from agents.tools.likeness import overlap, particular
from agents.tools.moments import seconds_after
from knowledge.readers.signals.values import SignalKind
from knowledge.search import encoder
from knowledge.search.terms import words as plain_words

LEAST_SCORE = 0.36
RUNBOOK = 1.5  # What its word is worth, in shared words.
UNDESCRIBED = 1.3  # As is a change that does not say what it changed.
EDITED = 0.3  # And the sight of a line that it changed.
EARLIER = 0.9  # And a series that moved first, in more than speed or errors.
MOST_COMPARED = 4
UNLIKE = 0.3  # The cosine that any two technical phrases may have.
UNDATED = 0.75
DISPUTED = 0.6
SECOND_HAND = 0.75  # A departure has a cause of its own, which a change has not.
TOGETHER_SECONDS = 300
ROUGHLY_SECONDS = 600  # How far out a time in a description may be.
# The parts of an entry that say where it was written and for whom, but not what happened.
_INCIDENTAL = re.compile(r"\S*/\S*|\[[^\]]{0,80}\]|[\w.]{1,40}=[^\s\"]*|^\S+(?: \S+\])?: ")


@dataclass(frozen=True)
class Suspect:
    score: float
    clue: Clue
    words: frozenset[str]
    citations: tuple[Citation, ...]  # Itself, what followed it, then the symptom.
    runbook: Finding | None = None
    against: tuple[Citation, ...] = ()


def suspects_in(case: Case, scene: Scene) -> list[Suspect]:
    """Best first. What follows from a better suspect is a link in its chain, and no rival."""
    if not scene.symptom and scene.of_kind(*MEASURED):
        return []
    weighing = _Weighing(case, scene)
    found = [
        suspect
        for suspect in (*weighing.changes(), *weighing.departures())
        if suspect.score >= LEAST_SCORE and suspect.clue.evidence.digest not in case.fault.ruled_out
    ]
    roots = [it for it in found if not any(_explains(other, it) for other in found)]
    ranked: list[Suspect] = []
    for suspect in sorted(roots, key=lambda it: -it.score):
        if not any(_is_the_same(suspect, better) for better in ranked):
            ranked.append(suspect)
    return ranked


def _explains(cause: Suspect, effect: Suspect) -> bool:
    is_departure = effect.clue.signal.kind in MEASURED
    comes_first = cause.clue.lead_over(effect.clue) > 0 or cause.clue.signal.kind not in MEASURED
    is_strong = cause.score >= 0.6 * effect.score and not cause.against
    same_page = (
        cause.runbook and effect.runbook and cause.runbook.evidence == effect.runbook.evidence
    )
    return (
        is_departure and comes_first and is_strong and bool(cause.words & effect.words or same_page)
    )


def _is_the_same(one: Suspect, better: Suspect) -> bool:
    """Told twice, as a deployment is by its record and by the log."""
    cited = {each.evidence_id for each in better.citations}
    shares_a_ref = bool({*one.clue.signal.refs} & {*better.clue.signal.refs})
    together = abs(one.clue.lead_over(better.clue)) <= TOGETHER_SECONDS
    alike = len(one.words & better.words) >= 2
    return one.clue.evidence.id in cited or (together and (shares_a_ref or alike))


class _Weighing:
    def __init__(self, case: Case, scene: Scene) -> None:
        self.scene = scene
        self.runbooks = Runbooks(case, scene)
        self.made = list(changes_in(scene))
        # A word that many changes or the routine of the log have ties nothing to anything.
        routine = [it.words for it in scene.of_kind(SignalKind.LOG) if not it.weight]
        self.routine = frozenset[str]().union(*routine)
        self.changes_with = Counter(word for it in self.made for word in it.clue.words)

    def changes(self) -> Iterator[Suspect]:
        for change in filter(self._came_first, self.made):
            hunks = [*filter(can_run, change.hunks)]
            weighed = [self._change(change, hunk) for hunk in hunks or [None]]
            yield self._disputed(max(weighed, key=lambda it: it.score), change)

    def departures(self) -> Iterator[Suspect]:
        scene = self.scene
        for clue in scene.episode:
            if not scene.symptom or clue.lead_over(scene.symptom) < -clue.signal.slack - 60:
                continue
            told = particular(scene.words_of(_INCIDENTAL.sub(" ", clue.signal.name)))
            words = particular(clue.words if clue.signal.after else told)
            news = words - scene.complaint
            effects = [it for it in self._after(clue) if it.evidence.text != clue.evidence.text]
            runbook = self.runbooks.joining(words)
            shared = self._shared(words, effects) + RUNBOOK * bool(runbook)
            if clue.signal.is_trouble:  # An error that says something new is its own witness.
                shared += 0.6 * min(len(news), 4) - (0 if effects or runbook else 1.5)
            elif not effects:
                continue
            elif clue.signal.after and clue.words == words and clue.lead_over(scene.symptom) > 0:
                shared += EARLIER + self._alike(clue.signal.name, effects)
            score = _strength(shared) * clue.weight * self._closeness(clue, effects, words)
            if news or (runbook and effects):
                chain = (clue.citation, *self._chain(clue, words, effects))
                yield Suspect(SECOND_HAND * score, clue, words, chain, runbook)

    def _change(self, change: Change, hunk: Clue | None) -> Suspect:
        record, clue, scene = change.record, change.clue, self.scene
        lines = " ".join(edits(hunk)) if hunk else ""
        text = f"{record.signal.name if record else ''} {hunk.signal.name if hunk else ''} {lines}"
        words, effects = scene.words_of(text), self._after(clue)
        around = (clue.words | hunk.words if hunk else clue.words) - words
        runbook = self.runbooks.joining(words)
        shared = self._shared(words, effects) + self._shared(around, effects) / 2
        shared += RUNBOOK * bool(runbook) + self._alike(text, effects)
        if hunk:
            shared += EDITED + self._shared(scene.words_of(lines), effects) / 4
        elif change.hunks:
            shared /= 3  # All that it changed is prose, styles or tests.
        elif effects and not particular(words):
            shared += UNDESCRIBED
        words = particular(words | around)
        score = _strength(shared) * self._closeness(clue, effects, words)
        if not (record and scene.symptom and scene.symptom.signal.at):
            score *= UNDATED
        seen = scene.complaint.union(*(it.words for it in effects))
        own = [telling_edit(hunk, seen)] if hunk else []
        chain = (*own, *([record.citation] if record else []), *self._chain(clue, words, effects))
        return Suspect(score, hunk or clue, words, chain, runbook)

    def _alike(self, text: str, effects: list[Clue]) -> float:
        """In meaning, to the complaint or to what followed, where no word is the same."""
        plainest = sorted(effects, key=lambda it: -it.weight)[:MOST_COMPARED]
        others = [self.scene.said, *(it.signal.name for it in plainest)]
        cosine = max(float(_meaning(text) @ _meaning(other)) for other in others)
        return min(max(0, 4 * (cosine - UNLIKE)), 1)

    def _came_first(self, change: Change) -> bool:
        sign, at = self.scene.first_sign, change.clue.signal.at
        if sign and sign.signal.at:
            return 0 <= change.clue.lead_over(sign) <= LOOKBACK
        late = seconds_after(self.scene.said, at) if at else None
        return late is None or -LOOKBACK <= late <= ROUGHLY_SECONDS

    def _after(self, clue: Clue) -> list[Clue]:
        return [it for it in self.scene.episode if it is not clue and clue.lead_over(it) >= 0]

    def _shared(self, words: frozenset[str], effects: list[Clue]) -> float:
        total = 0.0
        for word in words:
            seen = max((it.weight for it in effects if word in it.words), default=0)
            said = word in self.scene.complaint
            worth = (
                max(seen, said * (0.55 if effects else 1)) + 0.2 * (said and seen > 0)
            ) * overlap(words, frozenset([word]))
            total += (
                worth / (1 + (word in self.routine) / 2) / max(self.changes_with[word], 1) ** 0.5
            )
        return total

    def _closeness(self, clue: Clue, effects: list[Clue], words: frozenset[str]) -> float:
        """To the first thing that it may have set off, which can be long before the symptom."""
        gaps = [
            clue.lead_over(it) - it.signal.slack
            for it in effects
            if it is self.scene.first_sign or it is self.scene.symptom or it.words & words
        ]
        return float((1 + max(min(gaps, default=0), 0) / (2 * HOUR)) ** -0.5)

    def _chain(self, clue: Clue, words: frozenset[str], effects: list[Clue]) -> list[Citation]:
        """The symptom, and the one departure that best joins the suspect to it."""
        symptom = self.scene.symptom
        others = [it for it in effects if it is not symptom and it.words & words]
        link = max(others, key=lambda it: it.weight * len(it.words & words), default=None)
        if symptom is clue and not link:
            link = max(effects, key=self.scene.tie, default=None)
        shown = [it for it in self.scene.episode if it is not clue and it in (link, symptom)]
        return [it.citation for it in shown]

    def _disputed(self, suspect: Suspect, change: Change) -> Suspect:
        """By a symptom that went on long after the change was undone, or was there before it."""
        symptom, against = self.scene.symptom, []
        if not (symptom and symptom.signal.until):
            return suspect
        undone = undoing(change, self.scene)
        if undone and undone.signal.at:
            outlasted = (symptom.signal.until - undone.signal.at).total_seconds()
            if outlasted > max(ROUGHLY_SECONDS, 2 * symptom.signal.slack):
                against += [_dated(undone), _ending(symptom)]
        against += [
            _dated(clue)
            for clue in self.scene.of_kind(symptom.signal.kind)
            if clue.signal.is_onset and clue.signal.count > 2 and clue.words == symptom.words
            if 0 < clue.lead_over(change.clue) < 12 * HOUR
        ]
        score = max(suspect.score * DISPUTED, min(suspect.score, LEAST_SCORE))
        return replace(suspect, score=score, against=tuple(against)) if against else suspect


def _dated(clue: Clue) -> Citation:
    return Citation(evidence_id=clue.evidence.id, quote=clue.evidence.text.partition("\n")[0])


def _ending(clue: Clue) -> Citation:
    """Its text as far as the line that says until when."""
    opening, until, rest = clue.evidence.text.rpartition(" until ")
    return Citation(evidence_id=clue.evidence.id, quote=opening + until + rest.partition("\n")[0])


@lru_cache(maxsize=256)
def _meaning(text: str) -> encoder.Floats:
    return encoder.embed([" ".join(filter(str.isalpha, plain_words(text)))])[0]


def _strength(shared: float) -> float:
    return 1 - exp(-max(shared, 0) / 2.2)
