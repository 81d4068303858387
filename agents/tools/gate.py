"""The policy gate. Every tool call by every engine passes here, and the default is to refuse."""

from pydantic import JsonValue, ValidationError

from agents.case import Case
from agents.events import EventType
from agents.findings import Findings
from agents.tools import history, manuals
from agents.tools.tool import Access, Tool

TOOLS = {
    tool.name: tool
    for tool in (history.MACHINE_HISTORY, manuals.SEARCH_MANUALS, history.SIMILAR_INCIDENTS)
}


class Denied(Exception):
    """The call was not made. The message says why, in words that a model may be shown."""


def call(case: Case, name: str, /, **arguments: JsonValue) -> Findings:
    tool = _permitted(case, name)
    try:
        checked = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise Denied(f"The arguments of {name} are wrong ({problems}).") from None

    def work() -> Findings:
        findings = tool.run(case.fault, checked)
        _report_injections(case, findings)
        return findings

    findings = case.step(tool.kind, name, work, Findings, checked.model_dump(mode="json"))
    case.findings.append((name, findings))
    return findings


def _permitted(case: Case, name: str) -> Tool:
    tool = TOOLS.get(name)
    if tool and tool.access is Access.READ_ONLY:
        return tool
    reason = f"The tool {name[:60]!r} {'may not be called' if tool else 'does not exist'}."
    case.emit(EventType.TOOL_DENIED, reason)
    raise Denied(reason)


def _report_injections(case: Case, findings: Findings) -> None:
    for evidence in findings.all_evidence():
        if evidence.injected:
            source = evidence.document or "The maintenance history"
            summary = f"{source} holds instructions addressed to an AI."
            case.emit(EventType.INJECTION_DETECTED, summary, evidence_id=str(evidence.id))
