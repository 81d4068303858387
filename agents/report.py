"""A report is data: pages, Markdown and the API are renderings of it."""

from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Self
from uuid import UUID

from django.utils.text import get_text_list

from agents.evidence import Record
from agents.values import Value

MACHINES_NAMED = 5


class Citation(Value):
    evidence_id: UUID
    quote: str


class ClaimKind(StrEnum):
    COUNT = "count"  # How often it happened before.
    PAST_FIX = "past_fix"  # What the history says was done about it.
    CAUSE = "cause"
    ONSET = "onset"  # When a log or a series departed from what went before.
    DOCUMENTATION = "documentation"  # What else the manual says of it, such as its limit.
    NOTICE = "notice"
    STEP = "step"


class Tally(Value):
    """The facts behind a COUNT claim, which the Verifier counts again from the cited records."""

    times: int
    machines: tuple[str, ...]  # Sorted.
    latest: date | None

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        return cls(
            times=len(records),
            machines=tuple(sorted({record.machine for record in records})),
            latest=max((record.day for record in records if record.day), default=None),
        )

    def sentence(self) -> str:
        times = {1: "once", 2: "twice"}.get(self.times, f"{self.times} times")
        shown, others = self.machines[:MACHINES_NAMED], len(self.machines) - MACHINES_NAMED
        where = get_text_list([*shown, f"{others} more"] if others > 0 else [*shown], "and")
        when = f", last on {self.latest.day} {self.latest:%B %Y}" if self.latest else ""
        return f"Recorded {times} before on {where}{when}."


class Claim(Value):
    kind: ClaimKind
    text: str
    citations: tuple[Citation, ...]
    tally: Tally | None = None


class Hypothesis(Value):
    statement: str
    confidence: float
    supporting: tuple[Citation, ...]
    contradicting: tuple[Citation, ...] = ()
    check: Claim | None = None  # The step that would tell this cause from its rivals.

    @property
    def percent(self) -> str:
        """The confidence as people see it, which is never certainty."""
        return f"{min(max(self.confidence, 0.01), 0.99):.0%}"


class Report(Value):
    hypotheses: tuple[Hypothesis, ...] = ()  # Best first; none when the evidence is not enough.
    claims: tuple[Claim, ...] = ()
    leads: tuple[Citation, ...] = ()
    questions: tuple[str, ...] = ()
    set_aside: tuple[UUID, ...] = ()  # Evidence left uncited because it instructs an AI.
    remarks: tuple[str, ...] = ()  # What was searched and what was missing, in code's own words.

    @property
    def amendable(self) -> list[str]:
        """The claims that a reviewer may strike or reword."""
        others = [claim.text for claim in self.claims if claim.kind is not ClaimKind.NOTICE]
        return list(dict.fromkeys([*(each.statement for each in self.hypotheses), *others]))

    @property
    def citations(self) -> list[Citation]:
        checks = [each.check for each in self.hypotheses if each.check]
        return [
            *(c for each in self.hypotheses for c in (*each.supporting, *each.contradicting)),
            *(c for claim in (*self.claims, *checks) for c in claim.citations),
            *self.leads,
        ]
