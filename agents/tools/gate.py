"""The policy gate. Every tool call by every engine passes here, and the default is to refuse."""

from collections.abc import Callable
from typing import cast

from pydantic import JsonValue, ValidationError

from agents.case import Case
from agents.events import EventType
from agents.fault import Fault
from agents.findings import Findings
from agents.models import Executor
from agents.tools import durable, history, manuals, signals, sql, work_orders
from agents.tools.timeout import time_limit
from agents.tools.tool import Access, Denied, Tool, WriteTool
from agents.values import Value

TOOLS = {
    tool.name: tool
    for tool in (
        history.MACHINE_HISTORY,
        manuals.SEARCH_MANUALS,
        history.SIMILAR_INCIDENTS,
        *signals.TOOLS,
        sql.QUERY_POSTGRES,
        work_orders.CREATE_WORK_ORDER,
    )
}
# Returns if a person has approved this tool with these arguments; else pauses or raises Denied.
Approver = Callable[[str, dict[str, JsonValue]], None]


def offered(fault: Fault | None = None) -> list[Tool]:
    """Those with anything to read, in this tenant or for this fault."""
    idle = signals.TOOLS if fault and not signals.are_in_scope(fault) else ()
    reading = (it for it in TOOLS.values() if it.access is Access.READ_ONLY and it not in idle)
    return [tool for tool in reading if tool.offered()]


def call(case: Case, name: str, /, **arguments: JsonValue) -> Findings:
    tool = _permitted(case, name, Access.READ_ONLY)
    try:
        checked = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise Denied(f"The arguments of {name} are wrong ({problems}).") from None
    except Denied as refusal:
        case.emit(EventType.TOOL_DENIED, f"{name} was refused. {refusal}")
        raise

    def work() -> Findings:
        with time_limit(case, name):
            findings = tool.run(case.fault, checked)
        _report_injections(case, findings)
        return findings

    findings = case.step(tool.kind, name, work, Findings, checked.model_dump(mode="json"))
    case.findings.append((name, findings))
    return findings


def write(case: Case, name: str, arguments: Value, approve: Approver) -> Findings:
    tool = cast(WriteTool, _permitted(case, name, Access.WRITE))
    exactly = arguments.model_dump(mode="json")
    approve(name, exactly)

    def work() -> Findings:
        if executor := Executor.objects.first():
            return durable.execute(case, executor, tool.as_post(case.fault, arguments))
        return tool.run(case.fault, arguments)

    return case.step(tool.kind, name, work, Findings, exactly)


def _permitted(case: Case, name: str, access: Access) -> Tool:
    tool = TOOLS.get(name)
    if tool and tool.access is access:
        return tool
    reason = f"The tool {name[:60]!r} {'may not be called' if tool else 'does not exist'}."
    case.emit(EventType.TOOL_DENIED, reason)
    raise Denied(reason)


def _report_injections(case: Case, findings: Findings) -> None:
    for evidence in findings.all_evidence():
        if evidence.injected:
            source = evidence.document or evidence.heading
            summary = f"{source} holds instructions addressed to an AI."
            case.emit(EventType.INJECTION_DETECTED, summary, evidence_id=str(evidence.id))
