"""Turning what the tools found into ranked candidate causes."""

from dataclasses import dataclass, replace

from agents.evidence import Source
from agents.findings import Finding, Findings
from agents.report import Citation
from agents.verifier.sentences import fold

MAX_CAUSES = 4
LEAST_RIVAL = 0.05  # Below this a rival is noise to the reader.


@dataclass(frozen=True)
class Cause:
    finding: Finding
    confidence: float
    also: tuple[Finding, ...] = ()

    @property
    def supporting(self) -> tuple[Citation, ...]:
        return tuple(cite(each) for each in (self.finding, *self.also))


def cite(finding: Finding) -> Citation:
    return Citation(evidence_id=finding.evidence.id, quote=finding.quote)


def clean(findings: Findings) -> list[Finding]:
    return [each for each in findings.found if each.quote and not each.evidence.injected]


def rank_causes(manuals: Findings, history: Findings) -> list[Cause]:
    """What people confirmed leads, then the manuals; work orders speak when neither does."""
    documented = [_cause(each) for each in clean(manuals)] if manuals.answerable else []
    repairs = _distinct([_cause(each) for each in clean(history)])
    confirmed = [each for each in repairs if is_confirmed(each.finding)]
    causes = _blend(confirmed, _distinct(documented)) or _sharing(repairs)
    rivals = [
        each
        for each in causes[1:]
        if each.confidence >= LEAST_RIVAL and each.finding.evidence.trust.can_prove_a_cause
    ]
    return [*causes[:1], *rivals][:MAX_CAUSES]


def is_confirmed(finding: Finding) -> bool:
    evidence = finding.evidence
    return evidence.source is Source.HISTORY and bool(evidence.records[0].confirmed_by)


def _cause(finding: Finding) -> Cause:
    also = tuple(
        each for each in finding.corroboration if each.quote and not each.evidence.injected
    )
    return Cause(finding, finding.confidence, also)


def _distinct(causes: list[Cause]) -> list[Cause]:
    """Leaves out a cause that an earlier one already states, or cites as saying the same."""
    kept, said = [], set[str]()
    for cause in causes:
        if fold(cause.finding.quote) not in said:
            kept.append(cause)
            said |= {fold(citation.quote) for citation in cause.supporting}
    return kept


def _sharing(causes: list[Cause]) -> list[Cause]:
    """Each takes its chance out of what those before it leave, so that they sum to at most 1."""
    shared, left = [], 1.0
    for cause in causes:
        shared.append(replace(cause, confidence=cause.confidence * left))
        left -= shared[-1].confidence
    return shared


def _blend(confirmed: list[Cause], documented: list[Cause]) -> list[Cause]:
    confirmed = _sharing(confirmed)
    left = 1 - sum(cause.confidence for cause in confirmed)
    causes = {fold(cause.finding.quote): cause for cause in confirmed}
    for cause in documented:
        key, chance = fold(cause.finding.quote), cause.confidence * left
        if same := causes.get(key):  # The manual's passage leads, since it has the steps.
            causes[key] = Cause(
                cause.finding, same.confidence + chance, (*cause.also, same.finding)
            )
        else:
            causes[key] = replace(cause, confidence=chance)
    return sorted(causes.values(), key=lambda cause: -cause.confidence) if confirmed else documented
