"""What is sent to a model and what comes back."""

from typing import Any

from pydantic import JsonValue

from agents.values import Value
from traceflow.core.redaction import redact
from traceflow.core.text import UNSTORABLE

Json = dict[str, JsonValue]


class Request(Value):
    messages: tuple[Json, ...]  # The system prompt first.
    tools: tuple[Json, ...] = ()
    answer_schema: Json | None = None


class ToolCall(Value):
    id: str
    name: str
    arguments: str  # Meant to be JSON.


class Reply(Value):
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    message: Json  # As received: some providers need their own extra fields sent back.


def cleaned(value: Any, *secrets: str) -> Any:
    """JSON data without secrets, and without the characters that PostgreSQL refuses."""
    match value:
        case str():
            return redact(UNSTORABLE.sub("", value), *secrets)
        case list() | tuple():
            return [cleaned(each, *secrets) for each in value]
        case dict():
            return {cleaned(key, *secrets): cleaned(each, *secrets) for key, each in value.items()}
        case _:
            return value
