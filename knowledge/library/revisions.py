"""Which revision of a document is the current one."""

from knowledge.models import CaseDocument, Document
from traceflow.core.locks import take_turns


def lock_revisions() -> None:
    """Until the transaction ends. Two changes to one chain could otherwise close it in a ring."""
    take_turns("revisions")


def take_over(new: Document) -> None:
    """Makes `new` current in place of the document it revises, or of whatever replaced that.

    Call it under `lock_revisions`.
    """
    this = Document.objects.filter(pk=new.pk)
    old = Document.objects.filter(pk__in=this.values("will_supersede")).first()
    if old is None:
        return
    while old.superseded_by:
        old = old.superseded_by
    this.update(will_supersede=None, superseded_by=None)
    if old != new:
        Document.objects.filter(pk=old.pk).update(superseded_by=new)
        cases = CaseDocument.objects.filter(document=old).values_list("case_file", flat=True)
        links = [CaseDocument(case_file_id=case_id, document=new) for case_id in cases]
        CaseDocument.objects.bulk_create(links, ignore_conflicts=True)
