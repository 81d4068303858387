from django.db import models


class Status(models.TextChoices):
    QUEUED = "queued"
    INVESTIGATING = "investigating"
    DIAGNOSING = "diagnosing"
    VERIFYING = "verifying"
    NEEDS_APPROVAL = "needs_approval", "Needs approval"

    COMPLETED = "completed", "Verified"
    VERIFICATION_FAILED = "verification_failed", "Flagged"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence", "Not enough evidence"
    INVESTIGATION_EXHAUSTED = "investigation_exhausted", "Stopped: too many rounds"
    CALL_BUDGET_EXCEEDED = "call_budget_exceeded", "Stopped: over budget"
    CANCELLED = "cancelled"
    ERROR = "error"


class Stop(Exception):
    """A cap was reached. The run ends in `status` and keeps the evidence it has."""

    status: Status


class Exhausted(Stop):
    status = Status.INVESTIGATION_EXHAUSTED


class OverBudget(Stop):
    status = Status.CALL_BUDGET_EXCEEDED
