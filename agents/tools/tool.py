from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from agents.fault import Fault
from agents.findings import Findings
from agents.journal import StepKind
from agents.values import Value
from knowledge.models import Category, Machine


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


def machine_of(fault: Fault) -> Machine:
    """The machine in the category being searched. An eval's may not be registered."""
    machine = Machine.objects.find(fault.machine) or Machine(name=fault.machine)
    machine.category = Category.objects.find(fault.category) if fault.category else None
    return machine
