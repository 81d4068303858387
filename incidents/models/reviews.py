from django.db import models

from incidents.models.runs import Run
from traceflow.core.models import TenantOwned


class Decision(models.TextChoices):
    APPROVE = "approve", "Approved"
    REJECT = "reject", "Rejected"


class Review(TenantOwned):
    run = models.OneToOneField(Run, models.CASCADE, related_name="review")
    decision = models.CharField(choices=Decision)
    reason = models.TextField()
    reviewer = models.CharField()
    amended_claim = models.TextField(blank=True)  # The report itself is never rewritten.
    amendment = models.TextField(blank=True)  # Empty if the claim was struck.
    decided_at = models.DateTimeField(auto_now_add=True)
