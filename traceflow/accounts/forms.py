from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.core.exceptions import ValidationError
from django.utils.text import slugify

from traceflow.accounts.models import Invitation, Membership, User
from traceflow.accounts.roles import Role


class LoginForm(AuthenticationForm):
    def clean_username(self) -> str:
        """Every letter case is one name, also for the lockout, and whether or not it exists."""
        typed: str = self.cleaned_data["username"]
        names = User.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return typed if typed in names else next(iter(names), typed.lower())


class NewcomerForm(UserCreationForm[User]):
    """A username ends in its tenant's slug, so "taken" tells nothing of other tenants' people."""

    class Meta(UserCreationForm.Meta):
        model = User

    def __init__(self, invitation: Invitation, data: Any) -> None:
        self.ending = f"@{invitation.tenant.slug}"
        self.example = slugify(invitation.name, allow_unicode=True) + self.ending
        super().__init__(data, initial={"username": self.example})
        self.fields["username"].help_text = f"You will log in with it. It ends in {self.ending}."

    def clean_username(self) -> str:
        if "@" not in self.cleaned_data["username"]:
            self.cleaned_data["username"] += self.ending
        if not self.cleaned_data["username"].endswith(self.ending):
            raise ValidationError(f"End it with {self.ending}, as in {self.example}.")
        return super().clean_username()


class AddressForm(forms.Form):
    address = forms.EmailField(label="New address", max_length=254)
    # Plant computers are left logged in, and whoever sets the address can reset the password.
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise ValidationError("That is not your password.")


class EmailChoicesForm(forms.ModelForm[Membership]):
    class Meta:
        model = Membership
        fields = ["email_reports", "email_reviews"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if Role.REVIEWER not in Role(self.instance.role).included:
            del self.fields["email_reviews"]
