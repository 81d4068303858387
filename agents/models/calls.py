from decimal import Decimal
from typing import ClassVar

from django.db import models
from django.utils import timezone

from agents.models.providers import Task
from traceflow.core.models import CaseOwned, TenantManager, TenantOwned


class ModelCallManager(TenantManager["ModelCall"]):
    def this_month(self) -> models.QuerySet["ModelCall"]:
        first = timezone.localtime().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        return self.filter(at__gte=first)

    def spent_this_month(self) -> Decimal:
        return self.this_month().aggregate(spent=models.Sum("cost"))["spent"] or Decimal(0)


class ModelCall(TenantOwned):
    """The tenant's ledger. It holds no text, and outlives the run or eval that made the call."""

    at = models.DateTimeField(default=timezone.now)
    task = models.CharField(choices=Task)
    provider = models.CharField()
    model = models.CharField()
    outcome = models.CharField()
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    estimated = models.BooleanField()
    cost = models.DecimalField(max_digits=20, decimal_places=10, null=True)  # Null when unknown.
    milliseconds = models.FloatField()

    objects: ClassVar[ModelCallManager] = ModelCallManager()

    class Meta:
        indexes = [models.Index("tenant", "at", name="model_call_recent")]


class CachedReply(CaseOwned):
    key = models.CharField()
    reply = models.JSONField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "key", "case_file"], nulls_distinct=False, name="one_cached_reply"
            )
        ]
        indexes = [models.Index("tenant", "at", name="cached_reply_age")]
