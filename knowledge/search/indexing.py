"""Making a document searchable."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import islice

from django.db import connection, transaction

from knowledge.injection import addresses_an_ai
from knowledge.models import Document, IndexedDocument, Passage, Posting, Window
from knowledge.passages import cut
from knowledge.readers.blocks import Page
from knowledge.search import encoder
from knowledge.search.adapter import encoder_name
from knowledge.search.postings import invert

BATCH = 256  # Passages: a few seconds of the encoder's time.


def index_document(
    document: Document, pages: Iterable[Page], on_progress: Callable[[int], object]
) -> None:
    """Cuts, embeds and stores the pages, replacing what an earlier attempt left.

    `on_progress` gets the number of the last page stored, after each batch.
    """
    for model in (IndexedDocument, Posting, Window, Passage):
        model.objects.filter(document=document).delete()
    index = IndexedDocument(document=document, model=encoder_name(), passages=0, terms=0)
    for batch in _batches(
        Passage(document=document, position=n, injected=addresses_an_ai(it.text), **asdict(it))
        for n, it in enumerate(cut(pages))
    ):
        windows = _encode(batch)
        with transaction.atomic():
            Passage.objects.bulk_create(batch)
            _store_windows(document, batch, windows)
            entries, terms = invert(batch)
            _insert(
                Posting, document, term=("text", [*entries]), entries=("bytea", [*entries.values()])
            )
        index.passages += len(batch)
        index.terms += terms
        on_progress(batch[-1].page)
    index.save()


def reembed(document: Document) -> None:
    """Replaces its vectors with the current encoder's. It is found by words alone meanwhile."""
    index = IndexedDocument.objects.filter(document=document)
    index.update(model="")
    Window.objects.filter(document=document).delete()
    for batch in _batches(document.passages.order_by("position").iterator()):
        _store_windows(document, batch, _encode(batch))
    index.update(model=encoder_name())


def _batches(passages: Iterator[Passage]) -> Iterator[list[Passage]]:
    while batch := list(islice(passages, BATCH)):
        yield batch


def _encode(passages: list[Passage]) -> list[encoder.EncodedWindow]:
    return encoder.encode_passages([(passage.heading, passage.text) for passage in passages])


def _store_windows(
    document: Document, passages: list[Passage], windows: list[encoder.EncodedWindow]
) -> None:
    _insert(
        Window,
        document,
        passage_id=("bigint", [passages[window.passage].pk for window in windows]),
        vector=("halfvec", [encoder.as_text(window.vector) for window in windows]),
        tokens=("bytea", [window.tokens for window in windows]),
    )


def _insert(
    model: type[Posting | Window], document: Document, **columns: tuple[str, list[object]]
) -> None:
    """Rows from an array a column: far quicker than model instances, and COPY is refused here."""
    arrays = ", ".join(f"%s::{kind}[]" for kind, _ in columns.values())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} (tenant_id, document_id, {', '.join(columns)}) "
            f"SELECT %s, %s, * FROM unnest({arrays})",
            [document.tenant_id, document.pk, *(values for _, values in columns.values())],
        )
