from incidents.models.incidents import Incident, Severity
from incidents.models.reviews import Decision, Review
from incidents.models.runs import Run, RunEvent, RunStep

__all__ = [
    "Decision",
    "Incident",
    "Review",
    "Run",
    "RunEvent",
    "RunStep",
    "Severity",
]
