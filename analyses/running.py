"""What a worker does with an analysis."""

from collections.abc import Callable

from django.utils.module_loading import import_string

from analyses.inquiry import Inquiry
from analyses.kinds import Kind
from analyses.models import Analysis
from analyses.result import Result
from knowledge.models import Progress

Workflow = Callable[[Inquiry], Result]

NO_HISTORY = "No history was read. Add a fault to the case file to bring in its machine's."

WORKFLOWS = {
    Kind.ASK: "analyses.ask.answer",
    Kind.CHRONOLOGY: "analyses.chronology.chronology",
    Kind.PROFILE: "analyses.profile.profile",
    Kind.CONTRADICTIONS: "analyses.contradictions.contradictions",
    Kind.MEMO: "analyses.memo.writing.write",
    Kind.CITATION_CHECK: "analyses.citations.check_citations",
}


def execute(analysis: Analysis) -> None:
    analysis.advance(status=Progress.PROCESSING)
    workflow: Workflow = import_string(WORKFLOWS[Kind(analysis.kind)])
    result = workflow(Inquiry.of(analysis))
    if (case := analysis.case_file) and not case.incident_links.exists():
        result = result.model_copy(update={"remarks": (*result.remarks, NO_HISTORY)})
    analysis.finish(status=Progress.READY, result_json=result.model_dump(mode="json"))
