"""Diagnosing a case as a real fault would be, with nothing registered and nothing stored."""

import logging
import time

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from agents import pipeline
from agents.fault import Fault
from agents.journal import MemoryJournal
from agents.llm import Usage, calls_in
from evaluation.cases import CaseSpec
from evaluation.results import Effort, Trial
from knowledge.models import Category, Machine
from traceflow.core.errors import explain

logger = logging.getLogger(__name__)
NO_MACHINE = "unnamed machine"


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


def attempt(fault: Fault, engine: str) -> Trial:
    """An error ends this case alone, and is counted among the outcomes."""
    journal, outcome, error = MemoryJournal(), None, ""
    started = time.perf_counter()
    try:
        outcome = pipeline.diagnose(fault, engine, journal)
    except (OperationalError, InterfaceError):
        raise  # The database is away: the run will be taken up again at this case.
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
