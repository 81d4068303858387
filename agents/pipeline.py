"""Investigator, then Diagnostician, then Verifier. The Verifier never loops back."""

from agents.case import Case
from agents.engines import ENGINES
from agents.events import EventType
from agents.fault import Fault
from agents.journal import Journal, StepKind
from agents.local import leads_only
from agents.outcome import Outcome
from agents.report import Report
from agents.status import Status, Stop
from agents.verdict import Verdict
from agents.verifier import verify


def diagnose(fault: Fault, engine: str, journal: Journal) -> Outcome:
    case = Case(fault, journal)
    try:
        report, stopped = _report(case, engine)
        case.enter(Status.VERIFYING)
        verdict = case.step(
            StepKind.AGENT, "verifier", lambda: verify(fault, report, case.evidence), Verdict
        )
    finally:
        case.write()
    cited = {citation.evidence_id for citation in report.citations} | {*report.set_aside}
    cited |= {each.evidence_id for failure in verdict.failures for each in failure.contradicted_by}
    return Outcome(
        status=stopped or _status(report, verdict),
        report=report,
        verdict=verdict,
        evidence={each.id: each for each in case.evidence if each.id in cited},
    )


def _report(case: Case, engine_name: str) -> tuple[Report, Status | None]:
    engine = ENGINES[engine_name](case)
    try:
        case.enter(Status.INVESTIGATING)
        engine.investigate()
        case.enter(Status.DIAGNOSING)
        return case.step(StepKind.AGENT, "diagnostician", engine.diagnose, Report), None
    except Stop as stop:
        case.emit(EventType.CAP_REACHED, str(stop), status=stop.status)
        return leads_only(case, f"The investigation was stopped. {stop}"), stop.status


def _status(report: Report, verdict: Verdict) -> Status:
    if not verdict.passed:
        return Status.VERIFICATION_FAILED
    return Status.COMPLETED if report.hypotheses else Status.INSUFFICIENT_EVIDENCE
