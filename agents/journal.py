"""What a run hands out as it goes, and what it needs back in order to resume."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from pydantic import JsonValue

from agents.events import Event
from agents.status import Status
from agents.values import Value


class StepKind(StrEnum):
    TOOL = "tool"
    MEMORY = "memory"  # A tool that reads the plant's history.
    MODEL = "model"
    AGENT = "agent"


class Step(Value):
    """A finished piece of work. A resumed run takes its result instead of doing it again."""

    kind: StepKind
    name: str
    phase: Status
    arguments: dict[str, JsonValue]
    result: dict[str, JsonValue]
    milliseconds: float
    span_id: str = ""


class Journal(Protocol):
    steps: list[Step]

    def write(self, phase: Status, events: Sequence[Event], step: Step | None) -> None: ...


@dataclass
class MemoryJournal:
    """For runs that belong to no incident, such as an eval's."""

    steps: list[Step] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def write(self, phase: Status, events: Sequence[Event], step: Step | None) -> None:
        self.events += events
        if step:
            self.steps.append(step)
