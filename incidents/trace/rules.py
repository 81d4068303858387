"""Which cause each event of a failed run points to."""

from collections.abc import Sequence

from django.db import models

from agents.events import EventType
from agents.journal import StepKind
from incidents.models import RunEvent


class Cause(models.TextChoices):
    """In priority order: of those that a log points to, the first is the primary cause."""

    CHECKPOINT_ROLLBACK = "CHECKPOINT_ROLLBACK", "Its worker was lost"
    USER_INTERRUPTED = "USER_INTERRUPTED", "A person stopped it"
    GUARDRAIL_DENIED = "GUARDRAIL_DENIED", "A policy or cap stopped it"
    LOOP_DETECTED = "LOOP_DETECTED", "It was going in circles"
    MCP_AUTH_ERROR = "MCP_AUTH_ERROR", "An MCP server refused its credentials"
    MCP_SESSION_ERROR = "MCP_SESSION_ERROR", "An MCP session was lost"
    MEMORY_ERROR = "MEMORY_ERROR", "The history could not be read"
    SUBAGENT_TIMEOUT = "SUBAGENT_TIMEOUT", "An agent ran out of time"
    SUBAGENT_ERROR = "SUBAGENT_ERROR", "An agent failed"
    TOOL_ERROR = "TOOL_ERROR", "A tool failed"
    MCP_TOOL_ERROR = "MCP_TOOL_ERROR", "An MCP tool failed"
    MODEL_ERROR = "MODEL_ERROR", "The language model failed"
    UNKNOWN_RUNTIME_ERROR = "UNKNOWN_RUNTIME_ERROR", "An unexplained error"
    NONE = "NONE", "It did not fail"


ACTIONS = {
    Cause.CHECKPOINT_ROLLBACK: "See whether the worker ran out of memory, then resume the run.",
    Cause.USER_INTERRUPTED: "Resume the run if the report is still wanted.",
    Cause.GUARDRAIL_DENIED: "Run again on the local engine, or ask to have the limit changed.",
    Cause.LOOP_DETECTED: "Run again on the local engine. If it recurs, try another model.",
    Cause.MCP_AUTH_ERROR: "Correct the token that is sent to the MCP server, then resume the run.",
    Cause.MCP_SESSION_ERROR: "Check that the MCP server can be reached, then resume the run.",
    Cause.MEMORY_ERROR: "Resume the run. If it fails again, see the worker's log.",
    Cause.SUBAGENT_TIMEOUT: "Resume the run, use another engine, or raise the time limit.",
    Cause.SUBAGENT_ERROR: "Run again, on another engine if there is one, and see the worker's log.",
    Cause.TOOL_ERROR: "Resume the run. If the tool fails again, see the worker's log.",
    Cause.MCP_TOOL_ERROR: "See the MCP server's log, then resume the run.",
    Cause.MODEL_ERROR: "Check the model server and its key, or run again on the local engine.",
    Cause.UNKNOWN_RUNTIME_ERROR: "Look for this run's id in the worker's log.",
    Cause.NONE: "",
}
BY_EVENT: dict[str, Cause] = {
    EventType.RUN_ROLLED_BACK: Cause.CHECKPOINT_ROLLBACK,
    EventType.RUN_CANCELLED: Cause.USER_INTERRUPTED,
    EventType.TOOL_DENIED: Cause.GUARDRAIL_DENIED,
    EventType.CAP_REACHED: Cause.GUARDRAIL_DENIED,
    EventType.LOOP_DETECTED: Cause.LOOP_DETECTED,
    EventType.MCP_AUTH_FAILED: Cause.MCP_AUTH_ERROR,
    EventType.MCP_SESSION_FAILED: Cause.MCP_SESSION_ERROR,
    EventType.AGENT_TIMED_OUT: Cause.SUBAGENT_TIMEOUT,
    EventType.AGENT_FAILED: Cause.SUBAGENT_ERROR,
    EventType.TOOL_TIMED_OUT: Cause.TOOL_ERROR,
    EventType.MCP_TOOL_FAILED: Cause.MCP_TOOL_ERROR,
}
BY_FAILED_STEP: dict[str, Cause] = {
    StepKind.MEMORY: Cause.MEMORY_ERROR,
    StepKind.AGENT: Cause.SUBAGENT_ERROR,
    StepKind.TOOL: Cause.TOOL_ERROR,
    StepKind.MODEL: Cause.MODEL_ERROR,
}
TELLING = {*BY_EVENT, EventType.STEP_FAILED}


def signs(events: Sequence[RunEvent]) -> list[tuple[Cause, RunEvent]]:
    """Each event that points to a cause, in the log's order."""
    telling = [event for event in events if event.type in TELLING]
    return [
        (BY_EVENT.get(event.type) or BY_FAILED_STEP[event.data["kind"]], event)
        for place, event in enumerate(telling)
        if not (place and _follows_from(event, telling[place - 1]))
    ]


def _follows_from(event: RunEvent, earlier: RunEvent) -> bool:
    """Whether it only passes on what happened just before, which it could otherwise outrank."""
    is_next = event.seq == earlier.seq + 1
    if event.type == EventType.CAP_REACHED:
        ran_out = earlier.type in (EventType.TOOL_TIMED_OUT, EventType.AGENT_TIMED_OUT)
        return earlier.type == EventType.LOOP_DETECTED or (ran_out and is_next)
    if event.type != EventType.STEP_FAILED:
        return False
    within = event.span_id in (earlier.span_id, earlier.parent_span_id)
    same_error = "error" in earlier.data and earlier.data["error"] == event.data["error"]
    return within and (is_next or same_error)
