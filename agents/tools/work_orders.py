"""Raising a work order in the plant's maintenance system."""

import re
import time
from contextlib import suppress
from hashlib import sha256

import httpx
from django.core.exceptions import ValidationError
from django.utils.text import Truncator

from agents.fault import Fault
from agents.findings import Findings
from agents.models import MaintenanceSystem
from agents.tools.tool import Access, Tool
from agents.values import Value
from traceflow.core.errors import Explained
from traceflow.core.outside import validate_outside_url

TIMEOUT_SECONDS = 10
PAUSES = (0, 0.5, 2)  # Before each try.
REPLY_CHARS = 200

_NOT_TEXT = re.compile(r"<[^<>]*>|[\x00-\x1f\x7f]")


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
    headers = {"Idempotency-Key": key, "Accept-Encoding": "identity"}
    if system.key:
        headers["Authorization"] = f"Bearer {system.key}"
    body = order.model_dump(mode="json", exclude={"url"}) | {"ticket_id": str(fault.id)}
    return Findings(remarks=(_post(system, body, headers),))


def _post(system: MaintenanceSystem, body: dict[str, object], headers: dict[str, str]) -> str:
    for pause in PAUSES:
        time.sleep(pause)
        try:
            with httpx.stream(
                "POST", system.url, json=body, headers=headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                status, said = f"HTTP {reply.status_code}", _start_of(reply, system.key)
                if reply.is_success:
                    return f"The maintenance system accepted the work order ({status}).{said}"
                problem = f"answered {status}.{said}"
                if not reply.is_server_error and reply.status_code != 429:
                    break
        except httpx.TransportError as error:
            problem = f"could not be reached ({type(error).__name__})."
    raise Explained(f"The maintenance system {problem}")


def _start_of(reply: httpx.Response, key: str) -> str:
    """From one read and never unpacked, because the body could be endless or come drop by drop."""
    text = ""
    with suppress(httpx.TransportError):  # The status has already said how it went.
        text = next(reply.iter_raw(), b"").decode(errors="replace")
    if key:
        text = text.replace(key, "[its key]")
    text = " ".join(_NOT_TEXT.sub(" ", text).split())
    return f" It said: “{Truncator(text).chars(REPLY_CHARS)}”" if text else ""


CREATE_WORK_ORDER = Tool(
    name="create_work_order",
    description="Raises a work order in the plant's maintenance system.",
    access=Access.WRITE,
    arguments=WorkOrder,
    run=create_work_order,
)
