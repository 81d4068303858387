from collections.abc import Sequence
from typing import Any

from django.db import models, transaction
from django.db.models.expressions import RawSQL

from agents.events import Event, EventType
from agents.fault import Fault
from agents.journal import Step
from agents.outcome import Outcome
from agents.status import Status
from incidents.models.incidents import Incident
from incidents.signals import run_ended
from traceflow.core.models import Job, Queue, TenantOwned

EVENTS_CHANNEL = "run_events"  # Carries a run's id, and nothing of what happened.
COUNT_AND_NOTIFY = "SELECT event_count + %s FROM pg_notify(%s, id::text)"
NUMBER = "SELECT event_count + %s FROM incidents_run WHERE id = %s"

SECURITY_EVENTS = ["injection.detected", "tool.denied", "loop.detected", "bypass.written"]


class Run(Job):
    """One attempt to explain an incident. Its steps, events and outcome are never rewritten."""

    queue = Queue.DIAGNOSIS
    handler = "incidents.running.execute"
    failed_status = Status.ERROR

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="runs")
    engine = models.CharField()
    status = models.CharField(choices=Status, default=Status.QUEUED)
    started_by = models.CharField()
    fault_json = models.JSONField()
    outcome_json = models.JSONField(null=True)
    undocumented = models.BooleanField(default=False)  # It found no document with a cause.
    event_count = models.PositiveIntegerField(default=0)

    class Meta(Job.Meta):
        ordering = ["-created_at"]
        indexes = [
            *Job.Meta.indexes,
            models.Index("tenant", "status", name="run_status"),
            models.Index("tenant", condition=models.Q(undocumented=True), name="run_undocumented"),
        ]

    @property
    def fault(self) -> Fault:
        return Fault.model_validate(self.fault_json)

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.model_validate(self.outcome_json) if self.outcome_json else None

    @property
    def is_working(self) -> bool:
        return not self.finished_at and self.status != Status.NEEDS_APPROVAL

    @property
    def can_resume(self) -> bool:
        return self.status in (Status.CANCELLED, Status.ERROR)

    @staticmethod
    def fields_for(outcome: Outcome) -> dict[str, Any]:
        return {
            "outcome_json": outcome.model_dump(mode="json"),
            "undocumented": outcome.is_undocumented,
        }

    def event(self, event_type: EventType, summary: str, **data: Any) -> Event:
        return Event(type=event_type, summary=summary, phase=Status(self.status), data=data)

    @transaction.atomic(savepoint=False)
    def log(self, events: Sequence[Event], **fields: Any) -> None:
        """Appends events and wakes their streams, in two statements.

        The run's locked row numbers them, so a write that is rolled back leaves no gap.
        """
        count = RawSQL(COUNT_AND_NOTIFY, [len(events), EVENTS_CHANNEL])
        self.advance(event_count=count, **fields)
        del self.event_count  # Read again when it is next used.
        RunEvent.objects.bulk_create(
            RunEvent(run=self, seq=RawSQL(NUMBER, [place, self.pk]), **event.model_dump())
            for place, event in enumerate(events, 1 - len(events))
        )

    @transaction.atomic(savepoint=False)
    def finish(self, **fields: Any) -> None:
        status = Status(fields["status"])
        summary = fields.get("error") or status.label
        self.log([self.event(EventType.RUN_FINISHED, summary, status=status)])
        super().finish(**fields)
        run_ended.send(Run, run=self)


class RunStep(TenantOwned):
    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    kind = models.CharField()
    name = models.CharField()
    phase = models.CharField(choices=Status)
    arguments = models.JSONField()
    result = models.JSONField()
    milliseconds = models.FloatField()
    span_id = models.CharField(blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def shown_result(self) -> dict[str, Any]:
        """Without a model's raw message, which is kept only to be sent back to it."""
        if reply := self.result.get("reply"):
            return {**self.result, "reply": {k: v for k, v in reply.items() if k != "message"}}
        return dict(self.result)

    def as_step(self) -> Step:
        return Step.model_validate(self, from_attributes=True)


class RunEvent(TenantOwned):
    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()
    type = models.CharField()
    summary = models.TextField()
    phase = models.CharField(choices=Status)
    span_id = models.CharField(blank=True)
    parent_span_id = models.CharField(blank=True)
    at = models.DateTimeField()
    data = models.JSONField()

    class Meta:
        ordering = ["seq"]
        constraints = [models.UniqueConstraint("run", "seq", "tenant", name="event_number")]
        indexes = [
            models.Index(
                "tenant", "at", condition=models.Q(type__in=SECURITY_EVENTS), name="security_event"
            )
        ]
