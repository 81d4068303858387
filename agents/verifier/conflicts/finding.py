"""Holding statements against each other. Only those that share a key ever meet."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from agents.evidence import Evidence
from agents.fault import Fault
from agents.report import Citation
from agents.verifier import scope
from agents.verifier.conflicts import reading
from agents.verifier.conflicts.statement import Severity, Statement, Witness
from agents.verifier.texts import is_injected
from knowledge import codes

MAX_COMPARED = 200  # With any one statement, those that share its rarest words first.


class Said(NamedTuple):
    witness: Witness
    statement: Statement

    @property
    def citation(self) -> Citation:
        return Citation(evidence_id=self.witness.evidence.id, quote=self.statement.quote)

    @property
    def keys(self) -> list[Hashable]:
        """A work order meets only what is said of its own machine."""
        places = [*self.witness.machines, *([""] if self.witness.evidence.document else [])]
        return [(self.statement.kind, key, at) for key in self.statement.keys for at in places]


class Conflict(NamedTuple):
    one: Said
    other: Said

    @property
    def severity(self) -> Severity:
        return self.one.statement.severity(self.other.statement)

    def __str__(self) -> str:
        return self.one.statement.describe(self.other.statement)


def find(witnesses: Iterable[Witness]) -> list[Conflict]:
    """Each pair of quotes from two sources that cannot both be right."""
    said = [
        Said(witness, statement)
        for witness in witnesses
        for statement in chain(reading.rules(witness.evidence), reading.observations(witness))
    ]
    found: dict[frozenset[Citation], Conflict] = {}
    for conflict in _Hearing(said).conflicts(it for it in said if it.statement.opens_a_search):
        found.setdefault(frozenset(side.citation for side in conflict), conflict)
    return list(found.values())


def contradictions(
    fault: Fault, passage: Evidence, evidence: Sequence[Evidence]
) -> list[tuple[Citation, Citation]]:
    """Pairs of quotes, the passage's then another document's, that disagree about this fault."""
    witness = Witness(passage)
    others = [
        each
        for each in map(Witness, evidence)
        if each.evidence.document
        and each.source != witness.source
        and not scope.wrong_machine(fault, each.evidence)
    ]
    ours = list(_rules(fault, witness)) if others else []
    if not ours:
        return []
    hearing = _Hearing([*ours, *(said for each in others for said in _rules(fault, each))])
    return list(dict.fromkeys((a.citation, b.citation) for a, b in hearing.conflicts(ours)))


def _rules(fault: Fault, witness: Witness) -> Iterator[Said]:
    for statement in reading.rules(witness.evidence):
        if not codes.about_another_code(fault.error_code, statement.topic.codes):
            yield Said(witness, statement)


class _Hearing:
    def __init__(self, everything: Iterable[Said]) -> None:
        self.index: dict[Hashable, dict[Hashable, list[Said]]] = defaultdict(dict)
        self.stances: dict[Hashable, set[Hashable]] = defaultdict(set)
        self.sizes: dict[Hashable, int] = defaultdict(int)
        for said in everything:
            for key in said.keys:
                self.index[key].setdefault(said.witness.source, []).append(said)
                self.stances[key].add(said.statement.stance)
                self.sizes[key] += 1
        self.against, self.is_injected = cache(self._against), cache(is_injected)

    def conflicts(self, openers: Iterable[Said]) -> Iterator[Conflict]:
        for said in openers:
            for rival in chain.from_iterable(self.against(said).values()):
                if any(self.is_injected(side.witness.evidence) for side in (said, rival)):
                    continue
                # Our own source may agree with it elsewhere.
                if self.against(rival).get(said.witness.source) != []:
                    yield Conflict(said, rival)

    def _against(self, said: Said) -> dict[Hashable, list[Said]]:
        """By source, what clashes with it: nothing, if that source says more than one thing."""
        comparable = defaultdict(list)
        for other in dict.fromkeys(islice(self._neighbours(said), MAX_COMPARED)):
            if said.statement.is_comparable(other.statement) and said.witness.may_dispute(
                other.witness
            ):
                comparable[other.witness.source].append(other)
        return {
            source: found if _all_against(said, found) else []
            for source, found in comparable.items()
        }

    def _neighbours(self, said: Said) -> Iterator[Said]:
        disputed = (key for key in said.keys if len(self.stances[key]) > 1)
        for key in sorted(disputed, key=lambda key: (self.sizes[key], str(key))):
            for source, found in self.index[key].items():
                if source != said.witness.source:
                    yield from found


def _all_against(said: Said, others: list[Said]) -> bool:
    """A source with several values for one thing has cases in mind that we have not told apart."""
    first = others[0].statement
    return all(
        said.statement.clashes(it.statement) and not first.clashes(it.statement) for it in others
    )
