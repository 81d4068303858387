from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Status

from incidents import runs
from incidents.api.schemas import RunOut, Ticket
from incidents.models import Run
from traceflow.accounts.access import TokenAuth
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role

router = Router()


@router.get("/{uuid:run_id}", response=RunOut)
def get_run(request: ActorRequest, run_id: UUID) -> RunOut:
    return RunOut.of_run(get_object_or_404(Run, pk=run_id))


@router.post("/{uuid:run_id}/cancel", response=RunOut, auth=TokenAuth(Role.ENGINEER))
def cancel_run(request: ActorRequest, run_id: UUID) -> RunOut:
    return RunOut.of_run(runs.cancel(request.actor, get_object_or_404(Run, pk=run_id).pk))


@router.post("/{uuid:run_id}/resume", response={202: Ticket}, auth=TokenAuth(Role.ENGINEER))
def resume_run(request: ActorRequest, run_id: UUID) -> Status[Ticket]:
    run = runs.resume(request.actor, get_object_or_404(Run, pk=run_id))
    return Status(202, Ticket.of(run.incident_id, run.pk))
