"""What a case file holds. Its analyses and own documents show only once it has been entered."""

from django.db.models import QuerySet

from analyses.models import Analysis
from incidents.models import Incident
from knowledge.models import CaseFile
from traceflow.accounts.models import User


def incidents_of(case: CaseFile) -> QuerySet[Incident]:
    incidents = Incident.objects.with_latest_run().select_related("latest_run__incident__machine")
    return incidents.filter(case_links__case_file=case).order_by("created_at")


def analyses_of(case: CaseFile) -> QuerySet[Analysis]:
    """An edited memo is there once, as it now reads."""
    analyses = Analysis.objects.select_related("incident", "case_file", "revision")
    return analyses.filter(case_file=case, revision=None).order_by("created_at")


def members_of(case: CaseFile) -> list[str]:
    users = User.objects.filter(pk__in=case.grants.values("user")).order_by("username")
    return list(users.values_list("username", flat=True))
