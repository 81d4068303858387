from django.db import models

from incidents.models.incidents import Incident, Severity
from traceflow.core.models import TenantOwned


class Occurrence(TenantOwned):
    """One filing of a fault, as it was sent. The incident of an alarm storm has many."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="occurrences")
    at = models.DateTimeField()
    filed_by = models.CharField()
    title = models.CharField(blank=True)
    error_code = models.CharField(blank=True)
    description = models.TextField(blank=True)
    severity = models.CharField(choices=Severity, blank=True)

    idempotency_key = models.CharField(blank=True)
    request_digest = models.CharField(blank=True)

    class Meta:
        ordering = ["-at", "-pk"]
        constraints = [
            models.UniqueConstraint(
                "tenant",
                "idempotency_key",
                condition=~models.Q(idempotency_key=""),
                name="occurrence_idempotency",
            )
        ]
