"""The login that an installation starts with."""

import secrets

from django.db import transaction

from traceflow.accounts.models import Tenant, User
from traceflow.accounts.roles import Role

OPERATOR = "admin"


def is_due() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


@transaction.atomic
def create_operator() -> str:
    """Returns the sentence that tells its password."""
    password = secrets.token_urlsafe(12)
    operator = User.objects.create_superuser(OPERATOR, password=password)
    for tenant in Tenant.objects.order_by("pk"):
        tenant.admit(operator, Role.ADMIN)
    return f"Log in as {OPERATOR} with the password {password} (shown only this once)."
