"""How closely something is related to the complaint, and to the departures that followed it."""

from collections import Counter
from functools import lru_cache
from math import exp

from agents.local.onset.scene import HOUR, Clue, Scene
from agents.report import Citation
from agents.tools.likeness import worth
from knowledge.readers.signals.values import SignalKind
from knowledge.search import encoder, terms

MOST_COMPARED = 4
UNLIKE = 0.3  # The cosine that any two technical phrases may have.
ONLY_SAID = 0.3  # A word of the complaint that no departure has may just name the business.
WORDS_TO_CONVINCE = 2.2


class Aftermath:
    def __init__(self, scene: Scene, clue: Clue) -> None:
        self.scene = scene
        self.clue = clue
        self.effects = [it for it in scene.episode if it is not clue and clue.lead_over(it) >= 0]
        # A word that the routine of the log has, or that many changes have, ties little together.
        calm = (it.words for it in scene.of_kind(SignalKind.LOG) if not it.weight)
        self._routine = frozenset[str]().union(*calm)
        self._changes = Counter(w for it in scene.of_kind(SignalKind.CHANGE) for w in it.words)

    @property
    def words(self) -> frozenset[str]:
        return self.scene.complaint.union(*(it.words for it in self.effects))

    def shared(self, words: frozenset[str]) -> float:
        return sum(map(self._shared, words))

    def alike(self, text: str) -> float:
        """In meaning, to what followed it. That is worth one shared word at most."""
        plainest = sorted(self.effects, key=lambda it: -it.weight)[:MOST_COMPARED]
        others = [it.signal.name for it in plainest] or [self.scene.said]
        cosine = max(float(_meaning(text) @ _meaning(other)) for other in others)
        return min(max(0, 4 * (cosine - UNLIKE)), 1)

    def score(self, shared: float, words: frozenset[str]) -> float:
        """Time counts to the first thing it may have set off, perhaps long before the symptom."""
        signs = (self.scene.first_sign, self.scene.symptom, *self.scene.build_up)
        gaps = [
            self.clue.lead_over(it) - it.signal.slack
            for it in self.effects
            if it in signs or it.words & words
        ]
        closeness = (1 + max(min(gaps, default=0), 0) / (2 * HOUR)) ** -0.5
        return float(closeness * (1 - exp(-max(shared, 0) / WORDS_TO_CONVINCE)))

    def chain(self, words: frozenset[str]) -> list[Citation]:
        """The symptom, and the one departure that best joins these words to it."""
        symptom = self.scene.symptom
        others = [it for it in self.effects if it is not symptom and it.words & words]
        link = max(others, key=lambda it: it.weight * len(it.words & words), default=None)
        if symptom is self.clue and not link:
            link = max(self.effects, key=self.scene.tie, default=None)
        shown = (it for it in self.scene.episode if it is not self.clue and it in (link, symptom))
        return [it.citation for it in shown]

    def _shared(self, word: str) -> float:
        seen = max((it.weight for it in self.effects if word in it.words), default=0)
        if word in self.scene.complaint:
            seen = seen + 0.2 if seen else ONLY_SAID if self.effects else 1
        commonness = (1 + (word in self._routine) / 2) * max(self._changes[word], 1) ** 0.5
        return float(worth(word) * seen / commonness)


@lru_cache(maxsize=256)
def _meaning(text: str) -> encoder.Floats:
    vector: encoder.Floats = encoder.embed([" ".join(filter(str.isalpha, terms.words(text)))])[0]
    return vector
