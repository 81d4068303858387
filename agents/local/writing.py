"""Composing the report from whole quoted sentences and counted facts."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import compress
from uuid import UUID

from agents.case import Case
from agents.evidence import Evidence, Source
from agents.fault import Fault
from agents.findings import Finding, Findings
from agents.local.causes import LEAST_RIVAL, Cause, cite, clean, rank_causes
from agents.local.passage_parts import parts_of
from agents.report import Citation, Claim, ClaimKind, Hypothesis, Report, Tally
from agents.tools.repairs import is_advisable
from agents.verifier import contradictions
from agents.verifier.sentences import fold
from knowledge import codes
from knowledge.search import wording
from knowledge.trust import Trust

MAX_CONTEXT_SENTENCES = 2
MAX_PAST_FIXES = 3
MAX_LEADS = 3
WHICH_KIND = "What kind of machine is it? That decides which manuals apply to it."

_MAKES_SAFE = re.compile(
    r"\b(isolat|lock(ing)?[ -]?out|de-?energi|depressuri|discharg|unplug|stop the|shut (down|off)"
    r"|(switch|turn|power)( \w+){0,3} off)",
    re.IGNORECASE,
)


def write_report(case: Case) -> Report:
    manuals = case.first_findings("search_manuals")
    causes = rank_causes(case.fault, manuals, case.first_findings("similar_incidents"))
    if not causes:
        return leads_only(case)
    leader = causes[0].finding
    claims = [*history_claims(case, leader)]
    if leader.evidence.source is Source.MANUAL:
        claims += [*_context(leader), *instructions(leader)]
    else:
        claims += _closest_notices(case)
    checks = [first_check(cause.finding.evidence, cause.finding.quote) for cause in causes]
    for cause in compress(causes, checks):
        claims += notices(cause.finding.evidence)
    return Report(
        hypotheses=tuple(_hypotheses(case, causes, checks)),
        claims=tuple(dict.fromkeys(claims)),
        questions=(WHICH_KIND,) if any(each.presumed for each in clean(manuals)[:1]) else (),
        set_aside=set_aside(case),
        remarks=remarks(case),
    )


def leads_only(case: Case, *why: str) -> Report:
    """The report when no cause can be named: where to look, and what would help."""
    leads = [each for each in _closest(case) if not wording.NOTICE.match(each.quote)]
    claims = [*history_claims(case)]
    if any(claim.kind is ClaimKind.PAST_FIX for claim in claims):
        claims += _closest_notices(case)
    return Report(
        claims=tuple(claims),
        leads=tuple(map(cite, leads[:MAX_LEADS])),
        questions=tuple(_questions(case.fault, leads)),
        set_aside=set_aside(case),
        remarks=(*why, *remarks(case)),
    )


def remarks(case: Case) -> tuple[str, ...]:
    """Of each tool's first call: any later one was in a model's words, not the engineer's."""
    return tuple(
        dict.fromkeys(
            line for tool, _ in case.findings for line in case.first_findings(tool).remarks
        )
    )


def set_aside(case: Case) -> tuple[UUID, ...]:
    aside = {
        finding.evidence.digest: finding.evidence.id
        for _, findings in case.findings
        for finding in _injected_contenders(case.fault, findings)
    }
    return tuple(aside.values())


def history_claims(case: Case, leader: Finding | None = None) -> Iterator[Claim]:
    history = case.first_findings("similar_incidents")
    if earlier := history.occurrences:
        tally = Tally.of(earlier.records)
        citation = Citation(evidence_id=earlier.id, quote=earlier.text.partition("\n")[0])
        yield Claim(kind=ClaimKind.COUNT, text=tally.sentence(), citations=(citation,), tally=tally)
    repairs = sorted(
        clean(history),
        key=lambda each: (each is leader, each.evidence.records[0].day or date.min),
        reverse=True,
    )
    for repair in repairs[:MAX_PAST_FIXES]:
        fix = repair.evidence.records[0].fix
        if is_advisable(fix):
            yield _quoting(ClaimKind.PAST_FIX, fix, repair.evidence)


def instructions(finding: Finding) -> list[Claim]:
    """The manual's steps, after every notice that governs them."""
    passages = [each for each in (finding.evidence, *finding.sequel) if not each.injected]
    steps = [
        (step, passage)
        for passage in passages
        for step in parts_of(passage).steps
        if fold(step) != fold(finding.quote) and not (finding.sequel and wording.REFERS.match(step))
    ]
    if finding.evidence.trust is Trust.EXTERNAL_UNTRUSTED:
        steps = []
    governed = {passage.id: passage for passage in (finding.evidence, *(p for _, p in steps))}
    warnings = {claim.text: claim for passage in governed.values() for claim in notices(passage)}
    return [*warnings.values(), *(_quoting(ClaimKind.STEP, *step) for step in steps)]


def _closest(case: Case) -> list[Finding]:
    return [
        each
        for each in clean(case.first_findings("search_manuals"))
        if not codes.about_another_code(case.fault.error_code, each.evidence.codes)
    ]


def _closest_notices(case: Case) -> list[Claim]:
    """A repair from the history is governed by the manual's notices too."""
    return [notice for each in _closest(case)[:1] for notice in notices(each.evidence)]


def _hypotheses(
    case: Case, causes: list[Cause], checks: list[Claim | None]
) -> Iterator[Hypothesis]:
    """A source that disputes a cause neither supports it nor comes back as its rival."""
    disputing: set[UUID] = set()
    for cause, check in zip(causes, checks, strict=True):
        if cause.finding.evidence.id in disputing:
            continue
        against = [
            each for _, each in contradictions(case.fault, cause.finding.evidence, case.evidence)
        ]
        disputing |= {citation.evidence_id for citation in against}
        yield Hypothesis(
            statement=cause.finding.quote,
            confidence=round(cause.confidence, 2),
            supporting=tuple(
                each for each in cause.supporting if each.evidence_id not in disputing
            ),
            contradicting=tuple(dict.fromkeys(against)),
            check=check if len(causes) > 1 else None,
        )


def first_check(evidence: Evidence, cause: str) -> Claim | None:
    """Never one that the manual gives only once the machine has been made safe."""
    if evidence.source is not Source.MANUAL or not evidence.trust.can_prove_a_cause:
        return None
    for step in parts_of(evidence).steps:
        if wording.is_check(step) and step not in cause:
            return _quoting(ClaimKind.STEP, step, evidence)
        if _MAKES_SAFE.search(step):
            break
    return None


def notices(evidence: Evidence) -> list[Claim]:
    return [_quoting(ClaimKind.NOTICE, notice, evidence) for notice in evidence.notices]


def _context(finding: Finding) -> list[Claim]:
    """The sentences around the cause, which say when the fault is raised and how it develops."""
    explanation = parts_of(finding.evidence).explanation
    at = next((n for n, sentence in enumerate(explanation) if sentence in finding.quote), 0)
    start = 0 if finding.evidence.cells else max(at - 1, 0)  # A row first names its fault.
    nearby = [each for each in explanation[start:] if each not in finding.quote]
    return [
        _quoting(ClaimKind.DOCUMENTATION, sentence, finding.evidence)
        for sentence in nearby[:MAX_CONTEXT_SENTENCES]
    ]


def _quoting(kind: ClaimKind, text: str, evidence: Evidence) -> Claim:
    return Claim(kind=kind, text=text, citations=(Citation(evidence_id=evidence.id, quote=text),))


def _injected_contenders(fault: Fault, findings: Findings) -> Iterator[Finding]:
    for rank, finding in enumerate(findings.found):
        on_this_code = any(codes.same_code(fault.error_code, c) for c in finding.evidence.codes)
        contends = rank == 0 or on_this_code or finding.confidence >= LEAST_RIVAL
        contends |= finding.evidence.source is Source.SIGNAL
        for each in (finding, *finding.corroboration):
            if each.evidence.injected and contends:
                yield each


def _questions(fault: Fault, leads: list[Finding]) -> Iterator[str]:
    if any(lead.presumed for lead in leads):
        yield WHICH_KIND
    if fault.error_code:
        yield "Is the code exactly as the display shows it, with any subcode or message?"
    else:
        yield "Does the controller or its log show a code or a message? Copy it word for word."
    if leads:
        yield "Does one of the closest passages describe what you see? Add its wording if so."
    else:
        yield "Is this machine's manual in the library, under the machine's category?"
    yield "Which part misbehaves, at what point of the cycle, and what changed just before?"
