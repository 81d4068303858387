from datetime import date
from uuid import UUID

from agents.values import Value
from knowledge.models.documents import DocumentKind


class Filters(Value):
    """What the person who asked has narrowed the sources to."""

    machine: str = ""
    system_category: str = ""
    documents: tuple[UUID, ...] = ()
    type: DocumentKind | None = None
    since: date | None = None
    until: date | None = None

    @property
    def documents_only(self) -> bool:
        return bool(self.documents or self.type)
