from incidents.models.approvals import Approval
from incidents.models.attachments import Attachment
from incidents.models.cases import CaseIncident
from incidents.models.incidents import Incident, Severity
from incidents.models.notes import Action, Comment
from incidents.models.occurrences import Occurrence
from incidents.models.reviews import Decision, Review
from incidents.models.runs import Run, RunEvent, RunStep

__all__ = [
    "Action",
    "Approval",
    "Attachment",
    "CaseIncident",
    "Comment",
    "Decision",
    "Incident",
    "Occurrence",
    "Review",
    "Run",
    "RunEvent",
    "RunStep",
    "Severity",
]
