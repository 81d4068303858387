"""The record of each attempt to reach a model, and their sum."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import Any, Protocol, Self

from agents.events import EventType
from agents.llm.context import Manifest
from agents.llm.messages import Reply
from agents.models import Task
from agents.values import Value


class Result(StrEnum):
    ANSWERED = "answered"
    CACHED = "cached"
    REFUSED = "refused"
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    TIMED_OUT = "timed_out"
    ABANDONED = "abandoned"  # Its run was cancelled while it waited.
    UNREACHABLE = "unreachable"
    MALFORMED = "malformed"
    SHORTENED = "shortened"  # The server dropped part of the prompt without saying so.


SUCCESSES = (Result.ANSWERED, Result.CACHED)


class Call(Value):
    task: Task
    provider: str
    model: str
    family: str
    prompt: str  # Its name and version.
    manifest: Manifest
    outcome: Result
    detail: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False  # The server did not count them.
    cost: Decimal | None  # US dollars; None when the price is unknown.
    milliseconds: float = 0


class Exchange(Value):
    """A model step's result: the reply, and every attempt that it took."""

    reply: Reply
    calls: tuple[Call, ...]


class Usage(Value):
    calls: int
    cached: int
    failed: int
    input_tokens: int
    output_tokens: int
    estimated: bool
    cost: Decimal | None  # None when any call's price is unknown.
    milliseconds: float

    @classmethod
    def of(cls, calls: Sequence[Call]) -> Self:
        costs = [call.cost for call in calls if call.cost is not None]
        return cls(
            calls=len(calls),
            cached=sum(call.outcome is Result.CACHED for call in calls),
            failed=sum(call.outcome not in SUCCESSES for call in calls),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            estimated=any(call.estimated for call in calls),
            cost=sum(costs, Decimal(0)) if len(costs) == len(calls) else None,
            milliseconds=round(sum(call.milliseconds for call in calls), 1),
        )


class Happening(Protocol):
    """An event, or its stored row."""

    @property
    def type(self) -> Any: ...

    @property
    def data(self) -> Any: ...


def calls_in(events: Iterable[Happening]) -> list[Call]:
    return [Call.model_validate(e.data) for e in events if e.type == EventType.MODEL_CALLED]
