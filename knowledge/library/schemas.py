import datetime
from uuid import UUID

from ninja import Field, Schema

from knowledge.models import Document, Progress
from knowledge.models.documents import DocumentKind
from knowledge.trust import Trust
from traceflow.core.schemas import Input


class Details(Input):
    system_category: str = ""
    trust_level: Trust | None = None
    type: DocumentKind | None = None
    date: datetime.date | None = None
    source: str = ""


class Upload(Details):
    supersedes: UUID | None = None


class DocumentOut(Schema):
    id: UUID
    name: str
    status: Progress
    error: str | None
    pages: int
    pages_done: int
    type: DocumentKind = Field(alias="kind")
    format: str
    size: int
    sha256: str
    date: datetime.date | None
    source: str
    trust_level: Trust
    all_categories: bool
    categories: list[str]
    models: list[str]
    machines: list[str]
    superseded_by: UUID | None = Field(alias="superseded_by_id")
    uploaded_by: str
    created_at: datetime.datetime

    @staticmethod
    def resolve_error(document: Document) -> str | None:
        return document.error or None

    @staticmethod
    def resolve_pages(document: Document) -> int:
        return document.page_count

    @staticmethod
    def resolve_categories(document: Document) -> list[str]:
        return [category.name for category in document.categories.all()]

    @staticmethod
    def resolve_models(document: Document) -> list[str]:
        return [model.name for model in document.machine_models.all()]

    @staticmethod
    def resolve_machines(document: Document) -> list[str]:
        return [machine.name for machine in document.machines.all()]


class Accepted(Schema):
    id: UUID
    name: str
    status: Progress


class Refused(Schema):
    name: str
    reason: str


class Batch(Schema):
    documents: list[Accepted]
    refused: list[Refused]


class PageOut(Schema):
    number: int
    text: str
