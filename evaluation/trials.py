"""Diagnosing a case as a real fault would be, with nothing registered and nothing stored."""

import logging
import time
from collections.abc import Sequence

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from agents import pipeline
from agents.events import Event
from agents.fault import Fault
from agents.journal import MemoryJournal, Step
from agents.llm import Usage, calls_in
from agents.status import Status
from evaluation.cases import CaseSpec
from evaluation.results import Effort, Trial
from knowledge.models import Category, Machine
from traceflow.core.errors import explain
from traceflow.core.models.jobs import Job, LeaseLost

logger = logging.getLogger(__name__)
NO_MACHINE = "unnamed machine"


class EvalJournal(MemoryJournal):
    """Stores nothing, but notices at a pulse that the eval has been cancelled."""

    def __init__(self, run: Job) -> None:
        super().__init__()
        self.run = run

    def write(self, phase: Status, events: Sequence[Event], step: Step | None) -> None:
        if not (events or step):
            self.run.advance(lease=self.run.lease)
        super().write(phase, events, step)


def fault_of(case: CaseSpec) -> Fault:
    machine = Machine.objects.find(case.machine_id)
    category = Category.objects.find(case.family) or (machine.category if machine else None)
    return Fault(
        id=case.incident,
        machine=machine.name if machine else case.machine_id or NO_MACHINE,
        category=category.key if category else "",
        error_code=case.error_code.strip(),
        description=case.description.strip(),
        day=case.day or timezone.localdate(),
    )


def attempt(fault: Fault, engine: str, journal: MemoryJournal) -> Trial:
    """An error ends this case alone, and is counted among the outcomes."""
    outcome, error = None, ""
    started = time.perf_counter()
    try:
        outcome = pipeline.diagnose(fault, engine, journal)
    except (LeaseLost, OperationalError, InterfaceError):
        raise  # Not this case's fault: the run is taken up again here.
    except Exception as failure:
        logger.exception("An eval case failed.")
        error = explain(failure)
    return Trial(
        fault=fault,
        outcome=outcome,
        error=error,
        steps=tuple(journal.steps),
        events=tuple(journal.events),
        milliseconds=round((time.perf_counter() - started) * 1000, 1),
    )


def effort_of(trial: Trial) -> Effort:
    usage = Usage.of(calls_in(trial.events))
    return Effort(
        tool_calls=len(trial.tool_calls),
        model_calls=usage.calls,
        cached_calls=usage.cached,
        tokens=usage.input_tokens + usage.output_tokens,
        cost=None if usage.cost is None else float(usage.cost),
        milliseconds=trial.milliseconds,
    )
