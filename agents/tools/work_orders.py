"""Raising a work order in the plant's maintenance system."""

import time
from hashlib import sha256

import httpx
from django.core.exceptions import ValidationError

from agents.fault import Fault
from agents.findings import Findings
from agents.models import MaintenanceSystem
from agents.tools.tool import Access, Tool
from agents.values import Value
from traceflow.core.errors import Explained
from traceflow.core.outside import validate_outside_url

TIMEOUT_SECONDS = 10
PAUSES = (0, 0.5, 2)  # Before each try.


class WorkOrder(Value):
    url: str  # Part of what is approved, so that it cannot be changed afterwards.
    machine: str
    error_code: str
    description: str
    likely_cause: str
    instructions: tuple[str, ...]


def create_work_order(fault: Fault, order: WorkOrder) -> Findings:
    system = MaintenanceSystem.objects.filter(url=order.url).first()
    if system is None:
        raise Explained("The maintenance system was changed after the work order was approved.")
    try:
        validate_outside_url(order.url)
    except ValidationError as refusal:
        raise Explained(refusal.message) from None
    # The same for every try and every run, so that a lost reply never makes a second order.
    key = sha256(f"{fault.id}{order.model_dump_json()}".encode()).hexdigest()
    headers = {"Idempotency-Key": key}
    if system.key:
        headers["Authorization"] = f"Bearer {system.key}"
    body = order.model_dump(mode="json", exclude={"url"}) | {"ticket_id": str(fault.id)}
    status = _post(order.url, body, headers)
    return Findings(remarks=(f"The maintenance system accepted the work order (HTTP {status}).",))


def _post(url: str, body: dict[str, object], headers: dict[str, str]) -> int:
    for pause in PAUSES:
        time.sleep(pause)
        try:
            # Streamed, so that the reply's body, which could be endless, is never read.
            with httpx.stream(
                "POST", url, json=body, headers=headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                if reply.is_success:
                    return reply.status_code
                problem = f"answered HTTP {reply.status_code}"
                if not reply.is_server_error and reply.status_code != 429:
                    break
        except httpx.TransportError as error:
            problem = f"could not be reached ({type(error).__name__})"
    raise Explained(f"The maintenance system {problem}.")


CREATE_WORK_ORDER = Tool(
    name="create_work_order",
    description="Raises a work order in the plant's maintenance system.",
    access=Access.WRITE,
    arguments=WorkOrder,
    run=create_work_order,
)
