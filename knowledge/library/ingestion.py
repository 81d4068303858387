"""The job that reads and indexes a document. Search sees nothing of it until its last step."""

import time
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.db import IntegrityError, ProgrammingError, transaction
from django.dispatch import Signal

from knowledge.library import originals, revisions, scope, signals
from knowledge.library.viewer import layout_of
from knowledge.models import Document, Progress
from knowledge.models.documents import DocumentPage
from knowledge.readers.blocks import Page, Reading, Unreadable
from knowledge.search import indexing

REPORT_SECONDS = 1

document_ready = Signal()  # Sent in the transaction that makes it searchable.


def ingest(document: Document) -> None:
    try:
        if document.status == Progress.READY:
            indexing.reembed(document)
            document.finish()
        else:
            _read_and_index(document)
    except Unreadable as refusal:
        document.fail(str(refusal))
    except (IntegrityError, ProgrammingError):  # A foreign key or row-level security refused.
        document.advance(error="")  # Ends quietly if the cause is that it has been deleted.
        raise


def _read_and_index(document: Document) -> None:
    document.advance(status=Progress.PROCESSING, pages_done=0)
    document.pages.all().delete()  # Those of an attempt that did not finish.
    with originals.read(document) as reading:
        categories = [] if document.case_file_id else _declared_categories(reading)
        document.page_count = reading.page_count
        pages = _PageStore(document)
        to_index = pages.keeping(reading.pages)
        if reading.signals:
            signals.store(document, reading.signals)
            to_index = (signals.as_page(reading.signals) for _ in to_index)  # It has one page.
        indexing.index_document(document, to_index, pages.report)
    with transaction.atomic():
        revisions.lock_revisions()
        pages.flush()
        if categories:
            scope.add_categories(document, categories)
            document.advance(all_categories=False, names_own_category=True)
        document.finish(
            status=Progress.READY,
            page_count=reading.page_count,
            pages_done=reading.page_count,
        )
        revisions.take_over(document)
        document_ready.send(Document, document=document)


def _declared_categories(reading: Reading) -> list[str]:
    names = scope.split_names(reading.metadata.get("system_category", ""))
    try:
        for name in names:
            scope.check_name(name)
    except ValidationError as refusal:
        raise Unreadable(
            f"Correct system_category in its front matter. {refusal.message}"
        ) from None
    return names


class _PageStore:
    """Keeps the text of the pages on their way to the index, a batch at a time."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.waiting: list[DocumentPage] = []
        self.reported_at = time.monotonic()

    def keeping(self, pages: Iterable[Page]) -> Iterator[Page]:
        for page in pages:
            row = DocumentPage(number=page.number, text=page.text, layout=layout_of(page))
            row.document = self.document
            self.waiting.append(row)
            if time.monotonic() > self.reported_at + REPORT_SECONDS:
                self.report(page.number)  # A scan takes minutes to fill one of the index's batches.
            yield page

    def report(self, pages_done: int) -> None:
        self.reported_at = time.monotonic()
        pages_done = max(pages_done, self.document.pages_done)
        with transaction.atomic(savepoint=False):
            self.document.advance(pages_done=pages_done, page_count=self.document.page_count)
            self.flush()

    def flush(self) -> None:
        DocumentPage.objects.bulk_create(self.waiting)
        self.waiting = []
