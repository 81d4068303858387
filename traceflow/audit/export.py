import csv
import io
import tempfile
from typing import IO

from django.db.models import QuerySet

from traceflow.audit.models import AuditEntry

FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(entries: QuerySet[AuditEntry]) -> IO[bytes]:
    text = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115
    writer = csv.writer(text)
    writer.writerow(["at", "who", "act", "what"])
    for entry in entries.iterator():
        writer.writerow(
            [entry.at.isoformat(), _as_text(entry.who), entry.act, _as_text(entry.what)]
        )
    text.seek(0)
    return text.detach()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
