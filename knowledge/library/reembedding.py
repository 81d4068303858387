"""Catching up with a changed EMBEDDING_MODEL."""

from django.db import transaction

from knowledge.library.changes import queue_again
from knowledge.models import Document, Progress
from knowledge.search.adapter import encoder_name
from traceflow.accounts.models import Tenant
from traceflow.core.tenancy import EVERY_CASE, case_scope, tenant_scope


def queue_stale_documents() -> None:
    """They stay ready meanwhile, and are found by their words and codes."""
    at_rest = Document.objects.filter(status=Progress.READY, finished_at__isnull=False)
    stale = at_rest.exclude(index__model=encoder_name()).order_by("size")
    for tenant_id in Tenant.objects.values_list("pk", flat=True):
        with tenant_scope(tenant_id), case_scope(EVERY_CASE), transaction.atomic():
            for document in stale.select_for_update(no_key=True, of=["self"]):
                queue_again(document)
