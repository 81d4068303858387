from django.db.models import QuerySet

from analyses.forms import ListForm
from analyses.models import Analysis
from traceflow.core.forms import valid_data


def matching(form: ListForm) -> QuerySet[Analysis]:
    """Newest first, and each memo once, in its latest text."""
    fields = valid_data(form)
    analyses = Analysis.objects.filter(revision=None, subject__icontains=fields["q"])
    if fields["kind"]:
        analyses = analyses.filter(kind=fields["kind"])
    return analyses.select_related("incident__machine").defer("result_json", "draft")
