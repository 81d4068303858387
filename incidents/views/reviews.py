from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from incidents.models import Incident
from incidents.reports import Layout
from incidents.views.incident import documents_cited
from traceflow.accounts.access import requires
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role

PAGE_SIZE = 10


@require_GET
@requires(Role.VIEWER)
def queue(request: ActorRequest) -> HttpResponse:
    oldest_first = Incident.objects.awaiting_review().order_by("created_at")
    page = Paginator(oldest_first, PAGE_SIZE).get_page(request.GET.get("page"))
    layouts = {
        incident: Layout(incident.latest_run.fault, outcome)
        for incident in page
        if (outcome := incident.latest_run.outcome)
    }
    context = {"page": page, "layouts": layouts, "documents": documents_cited([*layouts.values()])}
    return render(request, "incidents/reviews.html", context)
