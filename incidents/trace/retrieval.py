"""What each search found, how each signal ranked it, and what became of it."""

from dataclasses import dataclass

from agents.evidence import Source
from agents.findings import Finding, Findings
from agents.local.causes import LEAST_RIVAL
from agents.report import Citation
from agents.verifier.sentences import fold
from incidents.models import RunStep
from incidents.trace.dossier import Dossier, identity
from knowledge import codes


@dataclass(frozen=True)
class Candidate:
    finding: Finding
    used_as: str
    dropped_because: str


@dataclass(frozen=True)
class Reading:
    score: float
    rank: int | None  # Among this search's results; none where the signal is silent.


@dataclass(frozen=True)
class Search:
    step: RunStep
    remarks: tuple[str, ...]
    candidates: list[Candidate]
    signals: dict[str, list[Reading]]  # One reading for each candidate.


def searches(dossier: Dossier) -> list[Search]:
    return [
        Search(
            step,
            findings.remarks,
            [_candidate(dossier, findings, finding) for finding in findings.found],
            _signals(findings),
        )
        for step, findings in dossier.lookups
        if "query" in step.arguments
    ]


def _signals(findings: Findings) -> dict[str, list[Reading]]:
    readings = {}
    for name in sorted({name for finding in findings.found for name in finding.signals}):
        scores = [finding.signals.get(name, 0) for finding in findings.found]
        if any(scores):
            readings[name.replace("_", " ")] = [
                Reading(score, 1 + sum(other > score for other in scores) if score else None)
                for score in scores
            ]
    return readings


def _candidate(dossier: Dossier, findings: Findings, finding: Finding) -> Candidate:
    used_as = _use(dossier, finding)
    return Candidate(finding, used_as, "" if used_as else _why_dropped(dossier, findings, finding))


def _use(dossier: Dossier, finding: Finding) -> str:
    if not (outcome := dossier.outcome):
        return ""
    report, leading = outcome.report, outcome.report.hypotheses[:1]
    uses: dict[str, list[Citation]] = {
        "Contradicts the likely cause": [c for each in leading for c in each.contradicting],
        "Supports the likely cause": [c for each in leading for c in each.supporting],
        "Supports another cause": [c for each in report.hypotheses for c in each.supporting],
        "Shown as a lead": list(report.leads),
        "Cited": report.citations,
    }
    this = identity(finding.evidence)
    snapshots = {key for key, evidence in outcome.evidence.items() if identity(evidence) == this}
    return next(
        (use for use, cited in uses.items() if any(c.evidence_id in snapshots for c in cited)), ""
    )


def _why_dropped(dossier: Dossier, findings: Findings, finding: Finding) -> str:
    evidence, is_manual = finding.evidence, finding.evidence.source is Source.MANUAL
    if evidence.injected:
        return "It gives instructions to an AI."
    if is_manual and codes.about_another_code(dossier.fault.error_code, evidence.codes):
        return "It is about another code."
    if not dossier.outcome:
        return "The run has no report."
    if not finding.quote:
        return "It states no cause that can be quoted safely."
    if fold(finding.quote) in {fold(each.quote) for each in dossier.outcome.report.citations}:
        return "A cited source already says the same."
    if finding.confidence < LEAST_RIVAL or (is_manual and not findings.answerable):
        return "It matches too weakly to be named as a cause."
    if not evidence.trust.can_prove_a_cause:
        return "Its source is not trusted enough to prove a cause."
    return "The Diagnostician preferred other evidence."
