from uuid import uuid4

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from incidents import filing, listing
from incidents.forms import FaultForm, FilterForm
from incidents.models import Approval, Incident
from knowledge.models import Category, Document, Machine
from traceflow.accounts.access import requires
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role
from traceflow.core.errors import Conflict, TooOften

PAGE_SIZE = 30
MAX_SUGGESTIONS = 2000


@require_GET
@requires(Role.VIEWER)
def dashboard(request: ActorRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    incidents = listing.matching(form) if form.is_valid() else Incident.objects.none()
    page = Paginator(incidents, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": page,
        "working": any(incident.latest_run.is_working for incident in page),
        "open_count": Incident.objects.filter(resolved_at=None).count(),
        "review_count": Incident.objects.awaiting_review().count()
        + Approval.objects.pending().count(),
        "has_manuals": Document.objects.searchable().exists,
    }
    return render(request, "incidents/dashboard.html", context)


@require_http_methods(["GET", "POST"])
@requires(Role.ENGINEER)
def new_fault(request: ActorRequest) -> HttpResponse:
    status = 200
    if request.method == "GET":
        # With the key, a double tap or a resent form files the fault once.
        initial = {"machine_id": request.GET.get("machine"), "idempotency_key": uuid4()}
        form = FaultForm(initial=initial)
    elif (form := FaultForm(request.POST)).is_valid():
        try:
            return redirect(_file(request, form))
        except TooOften as refusal:
            form.add_error(None, str(refusal))
            status = 429
    context = {
        "form": form,
        "machines": Machine.objects.values_list("name", flat=True)[:MAX_SUGGESTIONS],
        "categories": Category.objects.values_list("name", flat=True)[:MAX_SUGGESTIONS],
    }
    return render(request, "incidents/new.html", context, status=status)


def _file(request: ActorRequest, form: FaultForm) -> Incident:
    try:
        return filing.file_fault(request.actor, form)
    except Conflict:  # The form was reached by going back, and now holds another fault.
        form.cleaned_data["idempotency_key"] = ""
        return filing.file_fault(request.actor, form)
