"""Finding sources that contradict each other, for reports, the Verifier and analyses alike."""

from agents.verifier.conflicts.finding import Conflict, contradictions, find
from agents.verifier.conflicts.reading import observes
from agents.verifier.conflicts.statement import Severity, Witness

__all__ = ["Conflict", "Severity", "Witness", "contradictions", "find", "observes"]
