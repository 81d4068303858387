"""A language model's view of whether the reported cause is the true one. The one impure grader."""

import json
import logging
from collections.abc import Iterator
from importlib.resources import files

from pydantic import BaseModel

from agents import llm
from evaluation.cases import CaseSpec
from evaluation.results import Grade, Measure, Trial

logger = logging.getLogger(__name__)


class Opinion(BaseModel):
    reason: str
    same_cause: bool


def judged_cause(case: CaseSpec, trial: Trial) -> Iterator[Grade]:
    """Not scored when the judge cannot be reached, or when there are no two causes to compare."""
    if case.has_no_answer or not case.cause or not trial.leader:
        return
    material = {
        "fault": f"{case.error_code} {case.description}".strip(),
        "true cause": case.cause,
        "reported cause": trial.leader.statement,
    }
    instructions = (files(__package__) / "judge.md").read_text(encoding="utf-8")
    try:
        judgement = llm.judge(instructions, json.dumps(material, ensure_ascii=False), Opinion)
    except (llm.Unavailable, llm.CacheMiss) as reason:
        logger.warning("A case was not judged. %s", reason)
        return
    objection = f"{judgement.model} finds another cause. {judgement.answer.reason}"
    yield Grade.of(Measure.JUDGE, "" if judgement.answer.same_cause else objection)
