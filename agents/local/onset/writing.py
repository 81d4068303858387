"""Bringing what the signals show into the report that the manuals and the history gave."""

from collections.abc import Iterator, Sequence

from django.template.defaultfilters import pluralize

from agents.case import Case
from agents.evidence import Evidence
from agents.findings import Finding
from agents.local import writing
from agents.local.causes import LEAST_RIVAL, MAX_CAUSES, cite
from agents.local.onset.scene import LOOKBACK, Clue, Scene
from agents.local.onset.suspects import suspects_in
from agents.local.onset.weighing import Suspect
from agents.report import Citation, Claim, ClaimKind, Hypothesis, Report
from agents.tools.likeness import overlap
from agents.tools.manuals import WHY_NOT
from agents.verifier.precedence import account
from knowledge import codes
from knowledge.readers.signals.values import SignalKind

MOST_CONFIDENT = 0.9  # That one thing followed another never proves that it followed from it.
MOST_ONSETS = 5
LEAST_IN_CODE = 3
QUESTIONS = (
    "Are there logs or metrics of what it depends on, from the hours before it began?",
    "Did anything change that is not on record, such as a flag, a setting or a secret?",
    "When exactly did it begin?",
)


def with_signals(case: Case, documented: Report) -> Report:
    scene = Scene(case)
    suspects = suspects_in(case, scene) if scene.clues else []
    if not (suspects or scene.symptom or scene.has_releases):
        return documented
    is_known = _is_known(case, documented)
    if suspects:
        report = _led_by_signals(case, scene, suspects, documented, is_known)
    elif scene.has_releases and not is_known:
        report = _unexplained(case, scene)
    else:
        report = documented
    claims, remarks = (
        (*report.claims, *_onsets(scene)),
        (*_remarks(scene, suspects), *report.remarks),
    )
    return report.model_copy(update={"claims": claims, "remarks": remarks})


def _unexplained(case: Case, scene: Scene) -> Report:
    """Where changes are on record and none fits, a runbook's usual cause is only a lead."""
    report, sign = writing.leads_only(case), scene.first_sign
    recent = {it.lead_over(sign): it for it in scene.of_kind(SignalKind.CHANGE) if sign}
    last = [recent[lead].citation for lead in sorted(recent) if 0 < lead <= LOOKBACK][:1]
    return report.model_copy(update={"leads": (*last, *report.leads), "questions": QUESTIONS})


def _is_known(case: Case, documented: Report) -> bool:
    """Whether its leader is the manual's entry for this code, or a cause that was confirmed."""
    cited = _cited(case, [it for each in documented.hypotheses[:1] for it in each.supporting])
    return any(
        any(record.confirmed_by for record in evidence.records)
        or any(codes.same_code(case.fault.error_code, code) for code in evidence.codes)
        for evidence in cited
    )


def _led_by_signals(
    case: Case, scene: Scene, suspects: list[Suspect], documented: Report, is_known: bool
) -> Report:
    leader = suspects[0]
    total = sum(it.score**3 for it in suspects)
    sure = min(MOST_CONFIDENT, 1.1 * leader.score)
    known = documented.hypotheses[0] if is_known else None
    agrees = known and len(scene.words_of(known.statement) & leader.words - scene.complaint) > 0
    if known and not agrees:
        sure = min(sure, 1 - known.confidence / 2) / 2
    hypotheses = [_hypothesis(case, it, sure * it.score**3 / total) for it in suspects]
    if known and not agrees:
        hypotheses += [
            it.model_copy(update={"confidence": round(it.confidence * (1 - sure), 2)})
            for it in documented.hypotheses
        ]
    hypotheses.sort(key=lambda it: -it.confidence)
    shown = [hypotheses[0], *(it for it in hypotheses[1:] if it.confidence >= LEAST_RIVAL)]
    if known:  # Its steps and notices stand, whichever leads.
        said = Claim(kind=ClaimKind.DOCUMENTATION, text=known.statement, citations=known.supporting)
        claims = [*([said] if agrees else []), *documented.claims]
    else:
        claims = [*writing.history_claims(case), *_advice(leader.runbook)]
    return Report(
        hypotheses=tuple(shown[:MAX_CAUSES]),
        claims=(*claims, *_code(scene, leader)),
        set_aside=documented.set_aside,
        remarks=tuple(it for it in documented.remarks if it not in WHY_NOT.values()),
    )


def _hypothesis(case: Case, suspect: Suspect, confidence: float) -> Hypothesis:
    return Hypothesis(
        statement=account(suspect.citations, _cited(case, suspect.citations)),
        confidence=round(confidence, 2),
        supporting=(*suspect.citations, *([cite(suspect.runbook)] if suspect.runbook else ())),
        contradicting=suspect.against,
    )


def _advice(runbook: Finding | None) -> list[Claim]:
    if not runbook:
        return []
    said = Claim(kind=ClaimKind.DOCUMENTATION, text=runbook.quote, citations=(cite(runbook),))
    return [said, *writing.instructions(runbook)]


def _code(scene: Scene, leader: Suspect) -> Iterator[Claim]:
    """The function that the cause is about, for the reader to open."""
    for clue in scene.of_kind(SignalKind.CODE)[:1]:
        if overlap(clue.words, leader.words) >= LEAST_IN_CODE:
            yield _told(clue, ClaimKind.DOCUMENTATION)


def _onsets(scene: Scene) -> Iterator[Claim]:
    plainest = sorted(scene.episode, key=lambda it: (it is not scene.symptom, -it.weight))
    chosen = [it for it in plainest if it is scene.symptom or it.weight > 0.5][:MOST_ONSETS]
    return (_told(clue) for clue in scene.episode if clue in chosen)


def _told(clue: Clue, kind: ClaimKind = ClaimKind.ONSET) -> Claim:
    text = account([clue.citation], [clue.evidence])
    return Claim(kind=kind, text=text, citations=(clue.citation,))


def _remarks(scene: Scene, suspects: list[Suspect]) -> Iterator[str]:
    if not (sign := scene.first_sign):
        yield "No log or series shows this fault begin."
        return
    if not suspects:
        yield "Nothing recorded before the symptom began is related to it."
    if late := sum(it.lead_over(sign) < 0 for it in scene.of_kind(SignalKind.CHANGE)):
        yield f"Left out as later than the symptom: {late} change{pluralize(late)}."
    if sign.signal.until and (days := (scene.fault.day - sign.signal.until.date()).days) > 1:
        yield f"These records are from {days} days before the fault was filed."


def _cited(case: Case, citations: Sequence[Citation]) -> list[Evidence]:
    found = {evidence.id: evidence for evidence in case.evidence}
    return [found[key] for key in dict.fromkeys(each.evidence_id for each in citations)]
