"""Telling a case whose gold passage is in no manual from one that was answered wrongly."""

from functools import cached_property

from evaluation.cases import CaseSpec, letters
from evaluation.results import Grade, Measure
from knowledge.models import Passage

ABSENT = "The gold passage is not in the library: upload its manual, or correct the anchor."


class Library:
    def regrade(self, case: CaseSpec, grades: list[Grade]) -> list[Grade]:
        """Such a case is still a miss, but nothing shows that the cause it names is wrong."""
        missed = any(it.measure is Measure.RIGHT_CAUSE and not it.passed for it in grades)
        if not (missed and case.gold) or any(letters(it.anchor) in self._text for it in case.gold):
            return grades
        others = [
            it for it in grades if it.measure not in (Measure.RIGHT_CAUSE, Measure.NOT_MISLED)
        ]
        return [Grade.of(Measure.RIGHT_CAUSE, ABSENT), *others]

    @cached_property
    def _text(self) -> str:
        return "\n".join(map(letters, Passage.objects.values_list("text", flat=True).iterator()))
