"""The card that walks a new tenant through manuals, history and a first fault."""

from typing import Any, NamedTuple

from django import template
from django.db.models import Count, Q

from incidents.models import Incident
from knowledge.models import Document, HistoryEntry, Progress
from traceflow.accounts.actors import Actor
from traceflow.accounts.roles import Role

register = template.Library()
SETTLED_FAULTS = 10  # A plant that has filed this many has left out a step on purpose.


class Step(NamedTuple):
    title: str
    why: str
    page: str
    role: Role
    is_done: bool
    is_under_way: bool = False


@register.inclusion_tag("incidents/first_steps.html")
def first_steps(actor: Actor) -> dict[str, Any]:
    faults = Incident.objects.order_by()[:SETTLED_FAULTS].count()
    steps = _steps(faults) if faults < SETTLED_FAULTS else []
    mine = [step for step in steps if not step.is_done and step.role in actor.roles]
    if faults and not mine:
        return {}
    return {
        "steps": steps,
        "done": sum(step.is_done for step in steps),
        "next": next((step for step in mine if not step.is_under_way), None),
        "roles": actor.roles,
        "is_folded": faults > 0,
    }


def _steps(faults: int) -> list[Step]:
    documents = Document.objects.aggregate(
        ready=Count("pk", filter=Q(status=Progress.READY)),
        reading=Count("pk", filter=Q(finished_at=None)),
    )
    return [
        Step(
            "Add manuals",
            "Reports quote your own manuals and bulletins. Scans will do.",
            "library:upload",
            Role.ENGINEER,
            is_done=documents["ready"] > 0,
            is_under_way=documents["reading"] > 0,
        ),
        Step(
            "Import history",
            "An export of your work orders lets a report say what fixed the fault last time.",
            "history:imports",
            Role.ADMIN,
            is_done=HistoryEntry.objects.filter(fault_id=None).exists(),
        ),
        Step(
            "File a fault",
            "Give a machine's error code and what you saw. A recent fault makes a good trial.",
            "incidents:new",
            Role.ENGINEER,
            is_done=faults > 0,
        ),
    ]
