"""What people may ask for. Pages, the API and the command all validate with these."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError

from analyses.kinds import Kind
from incidents.forms import MAX_NAME_CHARS, LongText
from incidents.models import Incident
from knowledge.library.forms import DateInput
from knowledge.models import Category, Document, Machine
from knowledge.models.documents import DocumentKind

MAX_QUESTION_CHARS = 1_000
WHAT_EACH_TAKES = {
    Kind.ASK: "Ask a question",
    Kind.CHRONOLOGY: "Chronology of a machine",
    Kind.PROFILE: "Profile of a machine, part, code, person or supplier",
    Kind.CONTRADICTIONS: "Contradictions on a topic, or anywhere",
    Kind.MEMO: "Memo on a failure",
    Kind.CITATION_CHECK: "Citation check of a draft",
}


class AnalysisForm(forms.Form):
    kind = forms.ChoiceField(
        choices=list(WHAT_EACH_TAKES.items()), initial=Kind.ASK, widget=forms.RadioSelect
    )
    subject = LongText(
        label="The question, name or draft", required=False, max_length=settings.MAX_DRAFT_CHARS
    )
    incident_id = forms.ModelChoiceField(
        Incident.objects.all(), required=False, widget=forms.HiddenInput
    )

    machine = forms.CharField(required=False, max_length=MAX_NAME_CHARS)
    system_category = forms.CharField(
        label="Kind of machine", required=False, max_length=MAX_NAME_CHARS
    )
    type = forms.ChoiceField(
        label="Type of document", required=False, choices=[("", "Any"), *DocumentKind.choices]
    )
    since = forms.DateField(label="From", required=False, widget=DateInput)
    until = forms.DateField(label="To", required=False, widget=DateInput)
    documents = forms.ModelMultipleChoiceField(
        Document.objects.searchable(), required=False, widget=forms.MultipleHiddenInput
    )

    def filter_fields(self) -> list[forms.BoundField]:
        return self.visible_fields()[2:]

    def is_narrowed(self) -> bool:
        return any(field.value() for field in self.filter_fields())

    def clean_machine(self) -> str:
        name: str = self.cleaned_data["machine"]
        if name and not Machine.objects.find(name):
            raise ValidationError("No machine has that name.")
        return name

    def clean_system_category(self) -> str:
        name: str = self.cleaned_data["system_category"]
        if name and not Category.objects.find(name):
            raise ValidationError("No kind of machine has that name.")
        return name

    def clean(self) -> None:
        fields = self.cleaned_data
        if not self.has_error("kind") and not self.has_error("subject"):
            self._check_subject(fields)
        if fields.get("since") and fields.get("until") and fields["since"] > fields["until"]:
            self.add_error("until", "The end is before the start.")

    def _check_subject(self, fields: dict[str, Any]) -> None:
        kind, subject = fields["kind"], fields["subject"]
        is_implied = fields.get("incident_id") and kind not in (Kind.ASK, Kind.CITATION_CHECK)
        if not (subject or is_implied or kind == Kind.CONTRADICTIONS):
            self.add_error("subject", "Give the question, name or draft.")
        if kind != Kind.CITATION_CHECK and len(subject) > MAX_QUESTION_CHARS:
            self.add_error("subject", f"It is over the limit of {MAX_QUESTION_CHARS:,} characters.")


class EditForm(forms.Form):
    draft = LongText(
        label="The memo",
        help_text="One point a line, under headings that start with #.",
        rows=24,
        max_length=settings.MAX_DRAFT_CHARS,
    )


class ListForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=200, widget=forms.SearchInput)
    kind = forms.ChoiceField(choices=[("", "Any"), *Kind.choices], required=False)
