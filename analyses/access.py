from django.db.models import QuerySet

from analyses.models import Analysis
from traceflow.accounts.actors import Actor


def visible_to(actor: Actor) -> QuerySet[Analysis]:
    """Every page, call and export fetches analyses through this."""
    return Analysis.objects.select_related("incident__machine")
