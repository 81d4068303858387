"""What starts a run. The admin, the API and the command all validate with it."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from agents.engines import available_engines
from evaluation.models import EvalSet


class RunForm(forms.Form):
    eval_set = forms.ChoiceField(required=False)
    engine = forms.ChoiceField(required=False)
    plain_modes = forms.BooleanField(
        label="Also measure the four plain search modes",
        help_text="The rerank mode takes most of a run's time.",
        required=False,
        initial=True,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._offer("eval_set", list(EvalSet.objects.values_list("name", flat=True)))
        self._offer("engine", available_engines())

    def clean_eval_set(self) -> EvalSet:
        name = self.cleaned_data["eval_set"]
        sets = EvalSet.objects.filter(name=name) if name else EvalSet.objects.all()
        if len(sets) != 1:
            raise ValidationError(self.fields["eval_set"].error_messages["invalid_choice"] % {})
        if not sets[0].cases.exists():
            raise ValidationError("That set has no cases.")
        return sets[0]

    def clean_engine(self) -> str:
        return self.cleaned_data["engine"] or available_engines()[0]

    def _offer(self, name: str, choices: list[str]) -> None:
        listed = ", ".join(choices).replace("%", "%%")
        refusal = f"Choose one of: {listed}." if choices else "Import an eval set first."
        self.fields[name] = forms.ChoiceField(
            choices=[(each, each) for each in choices],
            required=False,
            error_messages={"invalid_choice": refusal},
        )


class ImportForm(forms.Form):
    file = forms.FileField(help_text="Faults as JSON Lines, or a BEIR folder as a ZIP archive.")
    name = forms.CharField(
        required=False,
        help_text="Left empty, the file's name. An existing set's name adds to that set.",
    )
