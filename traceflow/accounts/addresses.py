"""Changing one's email address. Reports and reset links go there, so it must be shown to work."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.urls import reverse

from traceflow.accounts import mailing
from traceflow.accounts.models import User
from traceflow.audit.logins import record_for_person
from traceflow.audit.models import Act
from traceflow.core.errors import Explained
from traceflow.core.rates import Limited, spend

VALID_FOR = timedelta(days=1)


def ask_to_confirm(user: User, address: str) -> None:
    spend(Limited.MESSAGES)
    path = reverse("confirm_email", args=[signing.dumps(address, salt=_salt(user))])
    body = (
        f"To have TraceFlow write to {user.username} at this address, open this link within a "
        f"day. If you did not ask for that, do nothing.\n\n{settings.PUBLIC_URL}{path}"
    )
    mailing.send(address, "Confirm your address for TraceFlow", body)


def confirm(user: User, token: str) -> None:
    try:
        user.email = signing.loads(token, salt=_salt(user), max_age=VALID_FOR)
    except signing.BadSignature:
        raise Explained("That link has expired, was used, or is for another login.") from None
    user.save(update_fields=["email"])
    record_for_person(user.username, Act.CHANGE, "Their email address.")


def _salt(user: User) -> str:
    """A link dies when the address or the password changes."""
    return f"confirm email {user.pk} {user.email} {user.password}"
