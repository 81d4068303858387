"""A run's log as the API and the stream show it."""

from datetime import datetime
from uuid import UUID

from django.conf import settings
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, JsonValue

from agents.evidence import Source
from agents.status import Status
from knowledge.trust import Trust


class Stored(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class EventOut(Stored):
    seq: int
    event_type: str = Field(validation_alias=AliasChoices("event_type", "type"))
    summary: str
    phase: Status
    span_id: str
    parent_span_id: str
    at: datetime
    data: dict[str, JsonValue]


class StepOut(Stored):
    kind: str
    name: str
    phase: Status
    span_id: str
    milliseconds: float
    arguments: dict[str, JsonValue]
    result: dict[str, JsonValue] = Field(validation_alias="shown_result")


class EvidenceOut(Stored):
    id: UUID
    source: Source
    document: str | None
    document_id: UUID | None
    page: int | None
    heading: str
    text: str
    digest: str = Field(description="The SHA-256 of `text`.")
    trust_level: Trust = Field(validation_alias="trust")
    injected: bool


class EventsWanted(BaseModel):
    after: int = Field(0, ge=0, description="The last `seq` already seen, as in Last-Event-ID.")
    limit: int = Field(
        settings.NINJA_PAGINATION_PER_PAGE, ge=1, le=settings.NINJA_PAGINATION_MAX_LIMIT
    )
    offset: int = Field(0, ge=0, le=2**31)


class EventList(BaseModel):
    items: list[EventOut]
    count: int
