from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from evaluation import runs
from evaluation.forms import RunForm
from evaluation.models import EvalRun, RunStatus
from evaluation.summary import Summary
from traceflow.accounts.access import TokenAuth
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role
from traceflow.core.schemas import Input

router = Router(auth=TokenAuth(Role.ADMIN))


class EvalIn(Input):
    eval_set: str | None = Field(None, description="Its name. Needed when there are several.")
    engine: str | None = None
    plain_modes: bool = Field(True, description="Also measure the four plain search modes.")


class EvalOut(Schema):
    id: UUID
    eval_set: str = Field(alias="eval_set.name")
    engine: str
    status: RunStatus
    error: str
    cases: int
    cases_done: int
    started_by: str
    created_at: datetime
    finished_at: datetime | None
    setup: dict[str, str]
    summary: Summary | None


class Miss(Schema):
    case: str
    status: str | None
    problems: list[str]


class EvalDetail(EvalOut):
    misses: list[Miss]

    @staticmethod
    def resolve_misses(run: EvalRun) -> list[dict[str, Any]]:
        return [
            {"case": each.case.id, "status": each.scores.status, "problems": each.scores.misses}
            for each in run.scored()
            if each.scores.misses
        ]


@router.get("", response=list[EvalOut])
@paginate
def list_evals(request: ActorRequest) -> QuerySet[EvalRun]:
    return EvalRun.objects.select_related("eval_set")


@router.post("/run", response={202: EvalOut})
def run_eval(request: ActorRequest, options: EvalIn | None = None) -> Status[EvalRun]:
    form = RunForm((options or EvalIn.model_validate({})).model_dump())
    return Status(202, runs.start(request.actor, form))


@router.get("/{uuid:eval_id}", response=EvalDetail)
def get_eval(request: ActorRequest, eval_id: UUID) -> EvalRun:
    return get_object_or_404(EvalRun, pk=eval_id)
