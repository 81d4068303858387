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
    def remarks(self) -> list[str]:
        told = {
            "machine": self.machine,
            "kind of machine": self.system_category,
            "chosen documents": len(self.documents),
            "type of document": self.type,
            "from": self.since,
            "to": self.until,
        }
        given = "; ".join(f"{name}: {value}" for name, value in told.items() if value)
        return [f"The sources were narrowed ({given})."] if given else []

    @property
    def documents_only(self) -> bool:
        return bool(self.documents or self.type)
