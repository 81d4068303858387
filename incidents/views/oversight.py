"""What a tenant's admins watch: what the models cost, and what tried to steer them."""

from django.core.paginator import Paginator
from django.db.models import Count, Min
from django.db.models.functions import TruncDate, TruncMonth
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from agents.llm import Task, route
from agents.llm.ledger import totals
from agents.models import ModelCall, ModelPolicy
from incidents.models import RunEvent
from incidents.models.runs import SECURITY_EVENTS
from knowledge.models import Passage
from traceflow.accounts.access import requires
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role

MONTHS = 12
PAGE_SIZE = 50


@require_GET
@requires(Role.ADMIN)
def usage(request: ActorRequest) -> HttpResponse:
    recent = ModelCall.objects.this_month()
    by_day = totals(recent.annotate(day=TruncDate("at")), "day")
    by_month = totals(ModelCall.objects.annotate(month=TruncMonth("at")), "month")
    context = {
        "policy": ModelPolicy.current(),
        "spent": ModelCall.objects.spent_this_month(),
        "unpriced": recent.filter(cost=None).count(),
        "routes": {task: route(task) for task in Task},
        "tables": {
            "This month, by model": totals(recent, "model", "task"),
            "This month, by day": by_day[::-1],
            "By month": by_month[::-1][:MONTHS],
        },
    }
    return render(request, "oversight/usage.html", context)


@require_GET
@requires(Role.ADMIN)
def security(request: ActorRequest) -> HttpResponse:
    events = RunEvent.objects.filter(type__in=SECURITY_EVENTS).order_by("-at", "-pk")
    shown = events.values("at", "type", "summary", "run", "run__incident__machine__name")
    documents = (
        Passage.objects.filter(injected=True)
        .values("document", "document__name")
        .annotate(passages=Count("pk"), first_page=Min("page"))
        .order_by("document__name")
    )
    page = Paginator(shown, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "oversight/security.html", {"page": page, "documents": documents})
