from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from knowledge.machines import listing, merging
from knowledge.models import Machine
from traceflow.accounts.access import TokenAuth
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role
from traceflow.core.schemas import Input

router = Router(tags=["machines"])


class MachineOut(Schema):
    id: UUID
    machine_id: str = Field(validation_alias="name")
    system_category: str | None = Field(None, validation_alias="category.name")
    model: str
    serial: str
    firmware: str


class Merge(Input):
    into: UUID


@router.get("/machines", response=list[MachineOut])
@paginate
def list_machines(request: ActorRequest, query: str = "") -> QuerySet[Machine]:
    return listing.machines(query)


@router.post("/machines/{uuid:duplicate_id}/merge", auth=TokenAuth(Role.ADMIN), response=MachineOut)
def merge_machine(request: ActorRequest, duplicate_id: UUID, body: Merge) -> Machine:
    duplicate = get_object_or_404(Machine, pk=duplicate_id)
    return merging.merge(request.actor, duplicate, into=get_object_or_404(Machine, pk=body.into))
