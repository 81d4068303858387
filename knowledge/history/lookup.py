"""What the history knows about a machine, or about a fault."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, islice
from math import log
from uuid import UUID

from django.db import connection
from django.db.models import OuterRef, Q, QuerySet, Subquery

from knowledge.history import likeness, meaning, postings
from knowledge.history.wording import concepts
from knowledge.models import HistoryEntry, Machine
from knowledge.models.history import NEWEST_FIRST
from traceflow.core.tenancy import current_tenant_id

POSTINGS_READ = 50_000  # The commonest of a fault's words are left out past this.
ENTRIES_READ = 2_000
WORDINGS_WEIGHED = 200  # Of those that share the most words, and again of the confirmed ones.
RECENT = 50  # The machine's own latest entries are weighed even if they share no word.

BEST_HOLDERS = """
SELECT entry.id, entry.wording, entry.error_code, entry.problem
FROM (
    SELECT holder.id, sum(weight) AS score
    FROM unnest(%(terms)s::text[], %(weights)s::float[]) wanted (term, weight)
    JOIN knowledge_historyposting posting
        ON posting.term = wanted.term AND posting.term = ANY(%(terms)s) AND tenant_id = %(tenant)s,
    LATERAL (SELECT unnest(entry_ids) AS id) holder
    GROUP BY 1 ORDER BY 2 DESC, 1 DESC
) ranked, LATERAL (SELECT * FROM knowledge_historyentry WHERE id = ranked.id OFFSET 0) entry
WHERE machine_id = ANY(%(machines)s) AND NOT retired AND (fault_id = %(fault)s) IS NOT TRUE
ORDER BY score DESC, ranked.id DESC LIMIT %(limit)s
"""


@dataclass(frozen=True, slots=True)
class Match:
    entry: HistoryEntry
    similarity: float
    same_code: bool


@dataclass(frozen=True, slots=True)
class Scope:
    machine_ids: list[UUID]
    without_fault: UUID | None

    @property
    def entries(self) -> QuerySet[HistoryEntry]:
        return _current(self.without_fault).filter(machine__in=self.machine_ids)

    def holders(self, weights: Mapping[str, float]) -> list[tuple[int, int, str, str]]:
        """The id, wording, code and problem of the entries that hold the most weight of terms."""
        with connection.cursor() as cursor:
            cursor.execute(
                BEST_HOLDERS,
                {
                    "terms": list(weights),
                    "weights": list(weights.values()),
                    "tenant": current_tenant_id(),
                    "machines": self.machine_ids,
                    "fault": self.without_fault,
                    "limit": ENTRIES_READ,
                },
            )
            return list(cursor.fetchall())


def of_machine(
    machine: Machine, *, without_fault: UUID | None = None, limit: int = 10
) -> list[HistoryEntry]:
    entries = _current(without_fault).filter(machine=machine).select_related("machine")
    return list(entries.order_by(*NEWEST_FIRST)[:limit])


def ends_on() -> date | None:
    orders = HistoryEntry.objects.filter(fault_id=None).order_by(*NEWEST_FIRST)
    return orders.values_list("day", flat=True).first()


def similar(
    problem: str,
    error_code: str,
    machine: Machine,
    *,
    without_fault: UUID | None = None,
    limit: int = 200,
) -> list[Match]:
    """Earlier occurrences of the same fault on this kind of machine, best first."""
    scope = _scope(machine, without_fault)
    if not scope.machine_ids:
        return []
    error_code = likeness.code_of(error_code, problem)
    coded = with_code(error_code, scope)[:limit]
    alike = _alike(problem, machine, scope) if concepts(problem) else {}
    entries = scope.entries.select_related("machine")
    found = {entry.pk: entry for entry in entries.filter(pk__in=coded)}
    worded = entries.filter(wording__in=alike).order_by("confirmed_at", *NEWEST_FIRST)
    found |= {entry.pk: entry for entry in worded[: limit * 2]}
    matches = []
    for entry in found.values():
        code = likeness.same_code(error_code, entry.error_code, entry.problem)
        if code is not False:
            words = alike.get(entry.wording, 0.0)
            matches.append(Match(entry, 0.9 + words / 10 if code else words, bool(code)))
    return sorted(matches, key=_merit, reverse=True)[:limit]


def _merit(match: Match) -> tuple[bool, float, date, int]:
    return match.same_code, round(match.similarity, 2), match.entry.day or date.min, match.entry.pk


def _current(without_fault: UUID | None) -> QuerySet[HistoryEntry]:
    entries = HistoryEntry.objects.filter(retired=False)
    return entries.exclude(fault_id=without_fault) if without_fault else entries


def _scope(machine: Machine, without_fault: UUID | None) -> Scope:
    """The machines of this kind that have any history."""
    newest = _current(without_fault).filter(machine=OuterRef("pk")).order_by(*NEWEST_FIRST)
    machines = Machine.objects.alias(entry=Subquery(newest.values("pk")[:1]))
    if machine.category_id:
        machines = machines.filter(Q(category=machine.category_id) | Q(category=None))
    ids = machines.filter(entry__isnull=False).order_by().values_list("pk", flat=True)
    return Scope(list(ids), without_fault)


def with_code(error_code: str, scope: Scope) -> list[int]:
    if not error_code:
        return []
    holders = scope.holders(dict.fromkeys(postings.code_probes(error_code), 1.0))
    return [pk for pk, _, code, text in holders if likeness.same_code(error_code, code, text)]


def _alike(problem: str, machine: Machine, scope: Scope) -> dict[int, float]:
    """The similarity of each wording that tells of the same problem."""
    sharing = {wording: text for *_, wording, _, text in scope.holders(_weights(concepts(problem)))}
    texts = scope.entries.values_list("wording", "problem")
    confirmed = texts.filter(confirmed_at__isnull=False).order_by("-confirmed_at")
    recent = texts.filter(machine=machine).order_by(*NEWEST_FIRST)
    vouched = dict(confirmed[:WORDINGS_WEIGHED])
    candidates = vouched | dict([*islice(sharing.items(), WORDINGS_WEIGHED), *recent[:RECENT]])
    cosines = meaning.cosines(problem, candidates)
    scores = {
        wording: likeness.of_problems(
            problem, text, cosines.get(wording), confirmed=wording in vouched
        )
        for wording, text in candidates.items()
    }
    least = likeness.least_accepted(max(scores.values(), default=0))
    return {
        wording: score
        for wording, score in scores.items()
        if score >= (likeness.SAME_FAULT if wording in vouched else least)
    }


def _weights(terms: Collection[str]) -> dict[str, float]:
    counts = postings.frequencies(terms)
    rarest = sorted(counts, key=counts.__getitem__)
    read_before = accumulate((counts[term] for term in rarest), initial=0)
    return {
        term: log(1 + POSTINGS_READ / counts[term])
        for term, before in zip(rarest, read_before, strict=False)
        if not before or before + counts[term] <= POSTINGS_READ
    }
