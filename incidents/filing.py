"""Filing a fault: stored and queued in one transaction, with no model in the way."""

import json
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import uuid4

from django.db import IntegrityError, transaction
from django.utils import timezone

from incidents.forms import FaultForm
from incidents.models import Incident, Severity
from incidents.runs import category_to_search, start_run
from knowledge.models import Machine
from traceflow.accounts.actors import Actor
from traceflow.core.errors import Conflict
from traceflow.core.forms import valid_data


def file_fault(actor: Actor, form: FaultForm, at: datetime | None = None) -> Incident:
    fields = valid_data(form)
    key = fields["idempotency_key"]
    digest = sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest() if key else ""
    try:
        return _store(actor, fields, digest, at or timezone.now())
    except IntegrityError:
        earlier = Incident.objects.filter(idempotency_key=key).first() if key else None
        if earlier is None:
            raise
        if earlier.request_digest != digest:
            raise Conflict("That Idempotency-Key was already used for another fault.") from None
        return earlier


@transaction.atomic
def _store(actor: Actor, fields: dict[str, Any], digest: str, at: datetime) -> Incident:
    machine = Machine.objects.register(fields["machine_id"])
    incident = Incident.objects.create(
        machine=machine,
        category=category_to_search(machine, fields["system_category"]),
        title=fields["title"],
        error_code=fields["error_code"],
        description=fields["description"],
        severity=fields["severity"] or Severity.MEDIUM,
        filed_by=actor.name,
        created_at=at,
        latest_run_id=uuid4(),
        idempotency_key=fields["idempotency_key"],
        request_digest=digest,
    )
    incident.latest_run = start_run(actor, incident, id=incident.latest_run_id)
    return incident
