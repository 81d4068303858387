"""Faults in JSON Lines, one case a line."""

from pathlib import Path

from agents.status import Status
from evaluation.cases import CaseSpec
from evaluation.importing.records import RecordFile


def read_faults(path: Path) -> list[CaseSpec]:
    file, cases = RecordFile(path), []
    for line, fields in file.objects():
        fields = {name.lower(): value for name, value in fields.items() if value is not None}
        if "gold" in fields:  # An empty list says that the manuals have no answer.
            status = Status.COMPLETED if fields["gold"] else Status.INSUFFICIENT_EVIDENCE
            fields.setdefault("expected_status", status)
        if case := file.parse(CaseSpec, line, fields | {"relevant": None}):
            file.claim(line, case.id)
            cases.append(case)
    file.check()
    return cases
