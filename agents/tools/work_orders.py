"""Raising a work order in the plant's maintenance system."""

import json
import time
from hashlib import sha256

from agents.fault import Fault
from agents.findings import Findings
from agents.models import MaintenanceSystem
from agents.tools.tool import Access, Tool
from agents.values import Value
from traceflow.core.errors import Explained
from traceflow.core.posting import Unreachable, post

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
    # The same for every try and every run, so that a lost reply never makes a second order.
    key = sha256(f"{fault.id}{order.model_dump_json()}".encode()).hexdigest()
    body = order.model_dump(mode="json", exclude={"url"}) | {"ticket_id": str(fault.id)}
    return Findings(remarks=(_send(system, json.dumps(body), {"Idempotency-Key": key}),))


def _send(system: MaintenanceSystem, body: str, headers: dict[str, str]) -> str:
    for pause in PAUSES:
        time.sleep(pause)
        try:
            reply = post(system.url, body, headers, system.key)
        except Unreachable as error:
            problem = str(error)
            continue
        status = f"HTTP {reply.status}"
        if reply.is_success:
            return f"The maintenance system accepted the work order ({status}).{reply.said}"
        problem = f"answered {status}.{reply.said}"
        if reply.status < 500 and reply.status != 429:
            break
    raise Explained(f"The maintenance system {problem}")


CREATE_WORK_ORDER = Tool(
    name="create_work_order",
    description="Raises a work order in the plant's maintenance system.",
    access=Access.WRITE,
    arguments=WorkOrder,
    run=create_work_order,
)
