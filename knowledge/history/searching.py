"""Searching the history: by its words at once, and by meaning as vectors are made."""

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.db.models.expressions import RawSQL

from knowledge import codes
from knowledge.history import meaning, postings
from knowledge.history.scope import Scope
from knowledge.history.wording import concepts
from knowledge.models import HistoryEntry, Machine
from knowledge.models.history import NEWEST_FIRST
from traceflow.core.tenancy import current_tenant_id

MAX_QUERY_CHARS = 300
NEAREST_WORDINGS = 20
FARTHEST = 0.5  # Cosine distance.

HOLDING_ALL = """
SELECT holder.id FROM knowledge_historyposting, LATERAL (SELECT unnest(entry_ids) AS id) holder
WHERE tenant_id = %s AND term = ANY(%s)
GROUP BY 1 HAVING count(DISTINCT ltrim(term, %s)) = %s
"""
FOUND = f"""{HOLDING_ALL}
UNION SELECT unnest(%s::bigint[])
UNION SELECT id FROM knowledge_historyentry WHERE tenant_id = %s AND wording = ANY(%s::bigint[])
"""


def search(
    query: str = "", *, machine: Machine | None = None, confirmed: bool = False
) -> QuerySet[HistoryEntry]:
    """Entries with all of the query's words, newest first, and then those close in meaning."""
    entries = HistoryEntry.objects.select_related("machine")
    if machine:
        entries = entries.filter(machine=machine)
    if confirmed:
        entries = entries.filter(confirmed_at__isnull=False)
    if not (query := query.strip()):
        return entries.order_by(*NEWEST_FIRST)
    terms = concepts(query)
    anywhere = [place + term for term in terms for place in ("", postings.ASIDE)]
    by_words = [current_tenant_id(), anywhere, postings.ASIDE, len(terms)]
    coded = Scope(list(Machine.objects.values_list("pk", flat=True))).ids_with_code(query)
    numbered = entries.filter(reference__in={query, query.upper(), query.lower()})
    exact = [*coded, *numbered.values_list("pk", flat=True)]
    found = RawSQL(FOUND, [*by_words, exact, current_tenant_id(), _nearest(query)])
    literal = Q(pk__in=RawSQL(HOLDING_ALL, by_words)) | Q(pk__in=exact)
    entries = entries.filter(pk__in=found)
    entries = entries.annotate(by_meaning=ExpressionWrapper(~literal, BooleanField()))
    return entries.order_by("by_meaning", *NEWEST_FIRST)


def _nearest(query: str) -> list[int]:
    if codes.parse(query).numbers or not meaning.has_vectors():  # Numbers have no meaning.
        return []
    nearest = meaning.distances(query).order_by("distance").values_list("wording", "distance")
    return [wording for wording, distance in nearest[:NEAREST_WORDINGS] if distance <= FARTHEST]
