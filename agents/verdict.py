from enum import StrEnum
from uuid import UUID

from agents.report import Citation
from agents.values import Value


class Layer(StrEnum):
    CITATIONS = "citations"
    FACTS = "facts"
    MEANING = "meaning"
    PROVENANCE = "provenance"


class Failure(Value):
    claim: str
    layer: Layer
    reason: str
    evidence_ids: tuple[UUID, ...] = ()  # What the claim cited.
    contradicted_by: tuple[Citation, ...] = ()


class Verdict(Value):
    failures: tuple[Failure, ...] = ()
    claims_checked: int = 0
    injection_detected: bool = False

    @property
    def passed(self) -> bool:
        return not self.failures
