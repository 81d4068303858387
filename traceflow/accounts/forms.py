from typing import Any

from django import forms

from traceflow.accounts.models import Membership, User
from traceflow.core.tenancy import active_tenant


class NewMembershipForm(forms.ModelForm[Membership]):
    # Typed, not chosen: a list of people would show one tenant the staff of the others.
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True),
        to_field_name="username",
        widget=forms.TextInput,
        label="Username",
        error_messages={"invalid_choice": "Nobody has that username. The operator adds people."},
    )

    class Meta:
        model = Membership
        fields = ["tenant", "user", "role"]

    def clean(self) -> dict[str, Any]:
        tenant = self.cleaned_data.get("tenant") or active_tenant.get()
        if Membership.objects.filter(tenant=tenant, user=self.cleaned_data.get("user")).exists():
            self.add_error("user", "That person is already a member.")
        return self.cleaned_data
