from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from agents.fault import Fault
from agents.findings import Findings
from agents.journal import StepKind
from agents.values import Value
from knowledge.models import Category, Machine
from traceflow.core.errors import Explained


class Denied(Explained):
    """The call was refused. The message says why, in words that a model may be shown."""


class Access(StrEnum):
    READ_ONLY = "read_only"  # Runs.
    WRITE = "write"  # Waits for a reviewer.
    PRIVILEGED = "privileged"  # Never runs.


@dataclass(frozen=True)
class Tool:
    """Its arguments name neither a tenant nor a machine: the run's own are used."""

    name: str
    description: str
    access: Access
    arguments: type[Value]
    run: Callable[[Fault, Any], Findings]
    kind: StepKind = StepKind.TOOL
    offered: Callable[[], bool] = lambda: True  # Whether this tenant has anything for it to read.


@dataclass(frozen=True)
class Post:
    url: str
    body: dict[str, object]
    idempotency_key: str
    secret: str = field(repr=False)  # What the receiver knows us by.


@dataclass(frozen=True, kw_only=True)
class WriteTool(Tool):
    as_post: Callable[[Fault, Any], Post]  # The same call, for an executor to make instead.


def machine_of(fault: Fault) -> Machine:
    """The machine in the category being searched. An eval's may not be registered."""
    machine = Machine.objects.find(fault.machine) or Machine(name=fault.machine)
    machine.category = Category.objects.find(fault.category) if fault.category else None
    return machine
