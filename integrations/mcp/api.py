"""The Investigator's tools, called outside a run. The MCP server reaches them here."""

import json
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Router
from pydantic import Field, JsonValue

from agents import tools
from agents.case import Case
from agents.fault import Fault
from agents.findings import Findings
from agents.journal import MemoryJournal
from agents.llm.messages import cleaned
from agents.status import Stop
from incidents.models import Incident
from knowledge.models import Machine
from traceflow.accounts.access import TokenAuth
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role
from traceflow.audit.models import Act, record
from traceflow.core.errors import Explained
from traceflow.core.rates import Limited, spend
from traceflow.core.schemas import Input

ROLE = Role.ENGINEER  # Who could have a run call them.

router = Router(tags=["tools"])


class Subject(Input):
    ticket_id: UUID | None = Field(None, description="The incident to look into.")
    machine_id: str = Field(
        "", max_length=200, description="With no incident, the machine or service."
    )

    def fault(self) -> Fault:
        if self.ticket_id:
            return get_object_or_404(Incident, pk=self.ticket_id).as_fault()
        if not (machine := Machine.objects.find(self.machine_id)):
            raise ValidationError({"machine_id": "Give a known machine, or a ticket_id."})
        category = machine.category.key if machine.category else ""
        return Fault(machine=machine.name, category=category, day=timezone.localdate())


class ToolCallIn(Subject):
    tool: str = Field(max_length=100)
    arguments: dict[str, JsonValue] = {}


@router.post("/tool-calls", response=Findings, auth=TokenAuth(ROLE))
def call_tool(request: ActorRequest, call: ToolCallIn) -> Findings:
    """No run's trace holds such a call, so the audit log does, whether or not it is allowed."""
    asked = json.dumps(cleaned(call.arguments), ensure_ascii=False)
    if len(asked) > (limit := settings.MAX_DESCRIPTION_CHARS):
        raise ValidationError({"arguments": f"The limit is {limit:,} characters."})
    spend(Limited.SEARCHES)
    subject = call.ticket_id or call.machine_id
    record(request.actor.name, Act.TOOL_CALL, f"Asked for {call.tool} on {subject}: {asked}")
    try:
        return tools.call(Case(call.fault(), MemoryJournal()), call.tool, **json.loads(asked))
    except (tools.Denied, Stop, Explained) as refusal:
        raise ValidationError(str(refusal)) from None
