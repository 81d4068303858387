import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from evaluation.admin.base import EvaluationAdmin
from evaluation.forms import ImportForm
from evaluation.importing import case_from_incident, import_file
from evaluation.models import EvalCase, EvalSet
from incidents.models import Incident
from traceflow.accounts.actors import Actor, ActorRequest
from traceflow.accounts.admin_site import site
from traceflow.core.errors import Conflict


@admin.register(EvalSet, site=site)
class EvalSetAdmin(EvaluationAdmin[EvalSet]):
    list_display = ["name", "size", "corpus", "run"]

    def get_urls(self) -> list[URLPattern]:
        return [self.route("add/", self.import_view, "add"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[EvalSet]:
        return super().get_queryset(request).annotate(size=Count("cases"))

    def has_change_permission(self, request: HttpRequest, obj: EvalSet | None = None) -> bool:
        return False  # Imports find a set by its name.

    @admin.display(description="cases", ordering="size")
    def size(self, eval_set: Any) -> str:
        url = reverse("admin:evaluation_evalcase_changelist", query={"eval_set": eval_set.pk})
        return format_html('<a href="{}">{}</a>', url, eval_set.size)

    @admin.display(description="searches")
    def corpus(self, eval_set: EvalSet) -> str:
        return "its own corpus" if eval_set.has_corpus else "your library and history"

    @admin.display(description="run")
    def run(self, eval_set: EvalSet) -> str:
        url = reverse("admin:evaluation_evalrun_add", query={"eval_set": eval_set.name})
        return format_html('<a href="{}">Start a run</a>', url)

    def import_view(self, request: ActorRequest) -> HttpResponse:
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            try:
                eval_set = _import_upload(request.actor, **form.cleaned_data)
            except ValidationError as refusal:
                form.add_error("file", refusal)
            else:
                messages.success(request, f"Imported into {eval_set}.")
                return redirect("admin:evaluation_evalset_changelist")
        return self.form_page(request, form, "Import cases")


class Indented(json.JSONEncoder):
    def __init__(self, **options: Any) -> None:
        options["indent"] = 2
        super().__init__(**options)


@admin.register(EvalCase, site=site)
class EvalCaseAdmin(EvaluationAdmin[EvalCase]):
    list_display = ["key", "fault", "eval_set"]
    list_filter = ["eval_set"]
    search_fields = ["key", "spec_json__error_code", "spec_json__description"]
    fields = ["spec_json"]

    def get_urls(self) -> list[URLPattern]:
        view = require_POST(self.from_incident)
        return [self.route("from/<uuid:incident_id>/", view, "from_incident"), *super().get_urls()]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def formfield_for_dbfield(self, db_field: Any, request: Any, **options: Any) -> forms.Field:
        widget = forms.Textarea({"rows": 30, "class": "vLargeTextField"})
        return forms.JSONField(label="Case", encoder=Indented, widget=widget)

    @admin.display(description="fault")
    def fault(self, case: EvalCase) -> str:
        said = [case.spec_json.get(name, "") for name in ("error_code", "description")]
        return Truncator(": ".join(filter(None, said))).chars(100)

    def from_incident(self, request: ActorRequest, incident_id: UUID) -> HttpResponse:
        incident = get_object_or_404(Incident, pk=incident_id)
        try:
            case = case_from_incident(request.actor, incident)
        except (Conflict, ValidationError) as refusal:
            messages.error(request, getattr(refusal, "message", str(refusal)))
        else:
            messages.success(request, f"This fault is now a case in the eval set {case.eval_set}.")
        return redirect(incident)


def _import_upload(actor: Actor, file: "UploadedFile[bytes]", name: str) -> EvalSet:
    with TemporaryDirectory() as folder:
        path = Path(folder, str(file.name)[-60:])  # Django has removed any folders from the name.
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        return import_file(actor, path, name or Path(str(file.name)).stem)
