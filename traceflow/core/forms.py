from typing import Any

from django import forms
from django.core.exceptions import ValidationError


def valid_data(form: forms.BaseForm) -> dict[str, Any]:
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return dict(form.cleaned_data)
