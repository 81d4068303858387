from typing import ClassVar
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from agents.fault import Fault
from agents.status import Status
from knowledge.models import Category, Machine
from traceflow.core.models import TenantManager, TenantOwned


class Severity(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


class IncidentManager(TenantManager["Incident"]):
    def with_latest_run(self) -> models.QuerySet["Incident"]:
        return self.select_related("machine", "category", "latest_run__review")

    def awaiting_review(self) -> models.QuerySet["Incident"]:
        return self.with_latest_run().filter(
            latest_run__status=Status.VERIFICATION_FAILED, latest_run__review=None
        )


class Incident(TenantOwned):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    machine = models.ForeignKey(Machine, models.RESTRICT, related_name="incidents")
    category = models.ForeignKey(Category, models.SET_NULL, null=True, related_name="+")
    title = models.CharField(blank=True)
    error_code = models.CharField(blank=True)
    description = models.TextField(blank=True)
    severity = models.CharField(choices=Severity, default=Severity.MEDIUM)
    filed_by = models.CharField()
    created_at = models.DateTimeField(default=timezone.now)
    latest_run = models.OneToOneField("Run", models.RESTRICT, related_name="+")
    ruled_out = ArrayField(models.CharField(), default=list)  # Digests of dismissed evidence.

    idempotency_key = models.CharField(blank=True)
    request_digest = models.CharField(blank=True)

    resolved_at = models.DateTimeField(null=True)
    resolved_by = models.CharField(blank=True)
    cause = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    downtime_minutes = models.PositiveIntegerField(null=True)

    objects: ClassVar[IncidentManager] = IncidentManager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index("tenant", "created_at", name="incident_recent")]
        constraints = [
            models.UniqueConstraint(
                "tenant",
                "idempotency_key",
                condition=~models.Q(idempotency_key=""),
                name="incident_idempotency",
            )
        ]

    def __str__(self) -> str:
        return self.title or Truncator(self.description or self.error_code).chars(90)

    def get_absolute_url(self) -> str:
        return reverse("incidents:detail", args=[self.pk])

    def as_fault(self) -> Fault:
        return Fault(
            id=self.pk,
            machine=self.machine.name,
            category=self.category.key if self.category else "",
            error_code=self.error_code,
            description=self.description,
            day=timezone.localdate(self.created_at),
            ruled_out=tuple(self.ruled_out),
        )
