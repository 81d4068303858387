"""Queues again the jobs whose worker or task was lost."""

from django.apps import apps
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from traceflow.core.jobs.broker import Broker
from traceflow.core.jobs.running import UNCLAIMED, submit
from traceflow.core.models.jobs import LEASE, Job, Queue
from traceflow.core.tenancy import tenant_scope


def sweep(queue: Queue) -> None:
    lost = Q(lease__isnull=False)
    with transaction.atomic():
        if not Broker(queue.value).queue_size():  # Then no waiting job still has a task.
            lost |= Q(created_at__lt=Now() - LEASE / 3)
    kinds = [kind for kind in apps.get_models() if issubclass(kind, Job) and kind.queue == queue]
    for tenant_id in apps.get_model("accounts.Tenant").objects.values_list("pk", flat=True):
        with tenant_scope(tenant_id), transaction.atomic():
            for kind in kinds:
                jobs = kind.objects.filter(UNCLAIMED & lost).order_by("created_at")
                for job in jobs.select_for_update(skip_locked=True):
                    job.advance(lease=None, lease_until=None)
                    submit(job)
