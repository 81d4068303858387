from pathlib import Path

import pytest
from django.core.files.base import ContentFile

from knowledge.library.uploads import add_document
from tests.knowledge.library.samples import MANUAL


@pytest.fixture
def upload(actor):
    """Queues a file. `add` also has it read."""

    def upload(content=MANUAL, name="press.md", actor=actor, **details):
        content = content.encode() if isinstance(content, str) else content
        return add_document(actor, ContentFile(content, name), **details)

    return upload


@pytest.fixture
def add(upload, work):
    def add(*arguments, **details):
        document = upload(*arguments, **details)
        work()
        document.refresh_from_db()
        return document

    return add


@pytest.fixture
def stored_files(settings):
    return lambda: [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)
