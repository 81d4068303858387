"""What is known of a code before its fault is filed. It only looks up, so no model is needed."""

from datetime import date
from uuid import UUID

import numpy as np
from django.db.models import Case, QuerySet, When
from django.utils import timezone
from django.utils.text import Truncator
from pydantic import BaseModel, Field

from agents.tools.repairs import is_advisable
from incidents import storms
from incidents.forms import PreviewForm
from knowledge import codes
from knowledge.history.scope import Scope
from knowledge.models import Category, Document, Machine, Passage, Posting
from knowledge.models.documents import in_category
from knowledge.models.history import NEWEST_FIRST
from knowledge.search.postings import CODE_MARK, ENTRY, FILED
from knowledge.search.statements import statements
from knowledge.trust import Trust
from traceflow.core.forms import valid_data

MAX_MEANINGS = 3
MEANING_CHARS = 300
MAX_READ = 200  # Passages, and again past repairs.


class Meaning(BaseModel):
    code: str = Field(description="As the document writes it.")
    heading: str
    text: str
    document: str
    document_id: UUID
    page: int


class LastFix(BaseModel):
    entry_id: int
    machine_id: str
    day: date | None
    cause: str
    fix: str


class Preview(BaseModel):
    system_category: str = Field(description="The kind looked up. If empty, any kind's manual.")
    meanings: list[Meaning]
    last_fix: LastFix | None
    repeats: UUID | None = Field(description="The open incident that filing would add to.")


def preview(form: PreviewForm) -> Preview:
    fields = valid_data(form)
    code, machine = fields["error_code"], Machine.objects.find(fields["machine_id"])
    own_category = machine.category if machine else None
    category = Category.objects.find(fields["system_category"]) or own_category
    storm = storms.under_way(machine, code, timezone.now()).first() if machine else None
    documents = Document.objects.applying_to(category, machine)
    if fields["system_category"] and not category:  # A new kind, with no manuals of its own.
        documents = documents.filter(in_category(None))
    return Preview(
        system_category=category.name if category else "",
        meanings=_meanings(code, documents),
        last_fix=_last_fix(code, machine, category),
        repeats=storm.pk if storm else None,
    )


def _meanings(code: str, documents: QuerySet[Document]) -> list[Meaning]:
    postings = Posting.objects.filter(
        term__in=[CODE_MARK + key for key in codes.probes(code)],
        document__in=documents.filter(trust_level__in=[it for it in Trust if it.can_prove_a_cause]),
    )
    entries = np.frombuffer(b"".join(postings.values_list("entries", flat=True)), ENTRY)
    filed = entries["passage"][entries["count"] >= FILED].tolist()
    passages = Passage.objects.filter(pk__in=filed, injected=False).select_related("document")
    matches = [
        (codes.match(code, written), written, passage)
        for passage in passages.order_by("-document__created_at", "position")[:MAX_READ]
        for written in passage.codes
    ]
    best = max((match for match, _, _ in matches), default=codes.Match.NONE)
    meanings: dict[tuple[UUID, str], Meaning] = {}
    for match, written, passage in matches:
        if best and match == best:  # The rest of a long entry adds nothing to its opening.
            meanings.setdefault((passage.document_id, written), _meaning(written, passage))
    return list(meanings.values())[:MAX_MEANINGS]


def _meaning(code: str, passage: Passage) -> Meaning:
    """Steps are left to the report, which gives them with their warnings."""
    asides = [passage.heading, code, *passage.notices]
    said = (it.text for it in statements(passage.text) if not it.is_remedy and _is_prose(it.text))
    told = (text for text in said if not any(text in aside for aside in asides))
    text = " ".join(text if text.endswith(tuple(".:!?")) else f"{text}." for text in told)
    return Meaning(
        code=code,
        heading=passage.heading.rpartition(" > ")[2],
        text=Truncator(text).chars(MEANING_CHARS),
        document=passage.document.name,
        document_id=passage.document_id,
        page=passage.page,
    )


def _is_prose(text: str) -> bool:
    """A data record also holds identifiers and flags."""
    return " " in text or (text.isalpha() and not text.islower())


def _last_fix(code: str, machine: Machine | None, category: Category | None) -> LastFix | None:
    """On this machine or, failing that, on another of its kind."""
    machines = [machine.pk] if machine else []
    if category:
        machines += Machine.objects.filter(category=category).values_list("pk", flat=True)
    scope = Scope(machines)
    repairs = scope.entries.filter(pk__in=scope.ids_with_code(code)).exclude(fix="")
    own_first = Case(When(machine=machine, then=0), default=1)
    for it in repairs.select_related("machine").order_by(own_first, *NEWEST_FIRST)[:MAX_READ]:
        if is_advisable(it.fix):
            name = it.machine.name
            return LastFix(entry_id=it.pk, machine_id=name, day=it.day, cause=it.cause, fix=it.fix)
    return None
