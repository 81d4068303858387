"""The plant's records that a run recalled."""

from agents.evidence import Evidence, Source
from incidents.trace.dossier import Dossier


def recalled(dossier: Dossier, *, confirmed: bool) -> list[Evidence]:
    """Semantic memory is what a person confirmed; all else that happened is episodic."""
    return [
        evidence
        for evidence in dossier.evidence
        if evidence.source is Source.HISTORY
        and any(record.confirmed_by for record in evidence.records) == confirmed
    ]
