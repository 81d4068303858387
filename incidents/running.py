"""What a worker does with a run: calls the agents and stores each step as it ends."""

from collections.abc import Sequence

from django.db import transaction

from agents import pipeline
from agents.events import Event, EventType
from agents.journal import Step
from agents.status import Status
from incidents.models import Run, RunStep


class StoredJournal:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.steps = [row.as_step() for row in run.steps.all()]

    @transaction.atomic
    def write(self, phase: Status, events: Sequence[Event], step: Step | None) -> None:
        self.run.log(events, status=phase)
        if step:
            RunStep.objects.create(run=self.run, **step.model_dump())
            self.steps.append(step)


def execute(run: Run) -> None:
    journal = StoredJournal(run)
    run.log([_opening(run, len(journal.steps))])
    outcome = pipeline.diagnose(run.fault, run.engine, journal)
    run.finish(status=outcome.status, outcome_json=outcome.model_dump(mode="json"))


def _opening(run: Run, steps_done: int) -> Event:
    if run.attempts > 1:
        summary = f"Its worker was lost. Going on after step {steps_done}."
        return run.event(EventType.RUN_ROLLED_BACK, summary, attempt=run.attempts)
    if steps_done:
        return run.event(EventType.RUN_RESUMED, f"Going on after step {steps_done}.")
    return run.event(EventType.RUN_STARTED, f"Started on the {run.engine} engine.")
