"""A report arranged as a colleague would write it. Only the labels are in our own words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from uuid import UUID

from django.utils.text import Truncator

from agents.evidence import Evidence, Record
from agents.fault import Fault
from agents.outcome import Outcome
from agents.report import Citation, Claim, ClaimKind, Hypothesis
from agents.verdict import Failure
from agents.verifier import defeats_a_safeguard
from incidents.models import Review, Run
from incidents.reports.sources import Reference, Sources, source_changes
from knowledge.models import Document

LIKELY = 0.4
NOT_ENOUGH = "Not enough evidence to name a cause."
STOPPED = "The run was stopped before it named a cause."
RIVAL_WORDS = 12  # Enough to say which one a check is for.


class Style(StrEnum):
    CAUSE = "cause"
    RIVAL = "rival"
    PLAIN = "plain"
    ITEM = "item"
    STEP = "step"
    NOTICE = "notice"
    REMARK = "remark"


@dataclass(frozen=True)
class Line:
    style: Style
    text: str
    label: str = ""
    references: tuple[Reference, ...] = ()
    objections: tuple[str, ...] = ()
    struck: bool = False
    amendment: str = ""  # What the reviewer who struck it put in its place.
    rule_out: UUID | None = None  # Names this cause when the engineer dismisses it.


@dataclass(frozen=True)
class Objection:
    claim: str
    reasons: tuple[str, ...]
    references: tuple[Reference, ...]

    @property
    def is_unsafe(self) -> bool:
        return defeats_a_safeguard(self.claim)


class Layout:
    def __init__(self, fault: Fault, outcome: Outcome, review: Review | None = None) -> None:
        self.review = review
        self.fault = fault
        self.outcome = outcome
        self.report = outcome.report
        self.sources = Sources(outcome.evidence)
        # Built in the order the page shows them, so that its sources count up from 1.
        self.root_cause = list(self._root_cause())
        self.action_items = list(self._action_items())
        self.documentation = list(self._documentation())
        self.observations = list(self._observations())
        self.objections = list(self._objections())

    @classmethod
    def of(cls, run: Run) -> "Layout | None":
        outcome = run.outcome
        return cls(run.fault, outcome, getattr(run, "review", None)) if outcome else None

    def changed_sources(self, documents: Mapping[UUID, Document]) -> list[str]:
        return source_changes(self.sources, documents)

    def _root_cause(self) -> Iterator[Line]:
        if not self.report.hypotheses:
            yield Line(Style.CAUSE, STOPPED if self.outcome.was_stopped else NOT_ENOUGH)
            return
        leader, *rivals = self.report.hypotheses
        label = "Likely cause" if leader.confidence >= LIKELY else "Best match, but uncertain"
        yield self._cause(Style.CAUSE, label, leader)
        for citation in leader.contradicting:
            yield self._line(Style.NOTICE, citation.quote, "Another source disagrees", citation)
        for rival in rivals:
            yield self._cause(Style.RIVAL, "Also possible", rival)
            for citation in rival.contradicting:
                yield self._line(Style.NOTICE, citation.quote, "Against that", citation)

    def _cause(self, style: Style, label: str, hypothesis: Hypothesis) -> Line:
        evidence = self._first_evidence(hypothesis.supporting)
        if evidence and evidence.records and _is_a_repair(hypothesis, evidence.records[0]):
            label = f"{label}, judging by an earlier repair"
        elif evidence and evidence.records and evidence.records[0].confirmed_by:
            label = f"{label}, as confirmed {_occasion(evidence.records[0])}"
        label = f"{label} ({hypothesis.percent})"
        line = self._line(style, hypothesis.statement, label, *hypothesis.supporting)
        return replace(line, rule_out=evidence.id if evidence else None)

    def _action_items(self) -> Iterator[Line]:
        notices = {claim.text: claim for claim in reversed(self._claims(ClaimKind.NOTICE))}
        steps = self._claims(ClaimKind.STEP)
        fixes = self._claims(ClaimKind.PAST_FIX)
        rivals = {each.check: each.statement for each in self.report.hypotheses[1:] if each.check}
        checks = list(rivals)
        later = [n for n in notices.values() if self._governs_only(n, checks, [*steps, *fixes])]
        yield from (
            self._claim(Style.NOTICE, n) for n in reversed(notices.values()) if n not in later
        )
        yield from (self._claim(Style.STEP, step) for step in steps)
        for fix in fixes:
            evidence = self._first_evidence(fix.citations)
            occasion = _occasion(evidence.records[0]) if evidence and evidence.records else "before"
            yield self._claim(Style.ITEM, fix, f"Done {occasion}")
        if self.report.hypotheses and not (steps or fixes):
            yield Line(Style.PLAIN, "The source gives no further steps. Confirm the cause first.")
        if checks:
            yield Line(Style.PLAIN, "To tell the other possible causes apart:")
            yield from (self._claim(Style.NOTICE, notice) for notice in reversed(later))
            for check, rival in rivals.items():
                name = Truncator(rival.rstrip(".")).words(RIVAL_WORDS, "…")
                yield self._claim(Style.ITEM, check, f"For “{name}”")
        if self.report.questions:
            yield Line(Style.PLAIN, "It would help to know:")
            yield from (Line(Style.ITEM, question) for question in self.report.questions)

    def _governs_only(self, notice: Claim, these: list[Claim], others: list[Claim]) -> bool:
        def governs(claim: Claim) -> bool:
            evidence = self._first_evidence(claim.citations)
            return evidence is not None and (
                notice.text in evidence.notices or bool(evidence.records)
            )

        return any(map(governs, these)) and not any(map(governs, others))

    def _documentation(self) -> Iterator[Line]:
        supporting = [citation for each in self.report.hypotheses for citation in each.supporting]
        documented = [each for each in self.sources.refer(*supporting) if each.evidence.document]
        documented.sort(key=lambda each: bool(each.evidence.signal))  # A runbook before a log.
        if documented:
            yield Line(Style.PLAIN, documented[0].place, "Found in", (documented[0],))
        elif not self.report.leads:
            yield Line(Style.PLAIN, "No passage in the manuals explains this fault.")
        for claim in self._claims(ClaimKind.DOCUMENTATION):
            evidence = self._first_evidence(claim.citations)
            columns = {value: name for name, value in evidence.cells} if evidence else {}
            yield self._claim(Style.ITEM, claim, columns.get(claim.text, ""))
        if self.report.leads:
            yield Line(Style.PLAIN, "The closest passages, as leads and not as a diagnosis:")
            yield from (self._line(Style.ITEM, lead.quote, "", lead) for lead in self.report.leads)
        for evidence_id in self.report.set_aside:
            place = self.outcome.evidence[evidence_id].document or "An entry in the history"
            reason = f"{place} gives instructions to an AI, so that passage was not used."
            yield Line(Style.NOTICE, reason, "Set aside")

    def _observations(self) -> Iterator[Line]:
        fault = self.fault
        yield Line(Style.ITEM, fault.machine, "Machine")
        if fault.error_code:
            yield Line(Style.ITEM, fault.error_code, "Code")
        if fault.description:
            yield Line(Style.ITEM, fault.description, "Reported")
        yield from (self._claim(Style.ITEM, c, "History") for c in self._claims(ClaimKind.COUNT))
        yield from (self._claim(Style.ITEM, c, "Recorded") for c in self._claims(ClaimKind.ONSET))
        yield from (Line(Style.REMARK, remark) for remark in self.report.remarks)

    def _objections(self) -> Iterator[Objection]:
        """One for each failed claim, with what concerns safety first."""
        failures = sorted(self.outcome.verdict.failures, key=lambda f: "safety" not in f.reason)
        for claim in dict.fromkeys(failure.claim for failure in failures):
            own = [failure for failure in failures if failure.claim == claim]
            shown = [citation for failure in own for citation in self._at_issue(failure)]
            one_each = {citation.evidence_id: citation for citation in reversed(shown)}
            references = self.sources.refer(*reversed(one_each.values()))
            yield Objection(claim, tuple(dict.fromkeys(f.reason for f in own)), references)

    def _at_issue(self, failure: Failure) -> Iterable[Citation]:
        cited = [c for c in self.report.citations if c.evidence_id in failure.evidence_ids]
        quoting = [citation for citation in cited if citation.quote in failure.claim]
        return failure.contradicted_by or quoting or cited

    def _claims(self, kind: ClaimKind) -> list[Claim]:
        return [claim for claim in self.report.claims if claim.kind is kind]

    def _claim(self, style: Style, claim: Claim, label: str = "") -> Line:
        return self._line(style, claim.text, label, *claim.citations)

    def _line(self, style: Style, text: str, label: str, *citations: Citation) -> Line:
        objections = tuple(f.reason for f in self.outcome.verdict.failures if f.claim == text)
        line = Line(style, text, label, self.sources.refer(*citations), objections)
        if self.review and self.review.amended_claim == text:
            return replace(line, struck=True, amendment=self.review.amendment)
        return line

    def _first_evidence(self, citations: tuple[Citation, ...]) -> Evidence | None:
        return self.outcome.evidence.get(citations[0].evidence_id) if citations else None


def documents_cited(layouts: Iterable[Layout]) -> dict[UUID, Document]:
    """Those that still exist, so that a report can say when its source has changed."""
    cited = {each.document_id for layout in layouts for each in layout.outcome.evidence.values()}
    return Document.objects.in_bulk([each for each in cited if each])


def _is_a_repair(hypothesis: Hypothesis, record: Record) -> bool:
    return not record.cause or hypothesis.statement == record.fix != record.cause


def _occasion(record: Record) -> str:
    when = f" on {record.day.day} {record.day:%b %Y}" if record.day else ""
    return f"on {record.machine}{when}"
