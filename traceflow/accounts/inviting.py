"""Joining a tenant. It takes the person's own act, so an admin can claim nobody's account."""

from django.conf import settings
from django.db import transaction
from django.http import Http404

from traceflow.accounts import mailing
from traceflow.accounts.models import Invitation, User
from traceflow.accounts.roles import Role
from traceflow.audit.models import Act, record
from traceflow.core.rates import Limited, spend
from traceflow.core.tenancy import tenant_scope


def send(invitation: Invitation) -> None:
    with tenant_scope(invitation.tenant_id):
        spend(Limited.MESSAGES)
    body = (
        f"{invitation.invited_by} invites you to {invitation.tenant} on TraceFlow, with the "
        f"{invitation.role} role.\n\nThis link works once, for {settings.INVITATION_DAYS} days:\n"
        f"{settings.PUBLIC_URL}{invitation.path}"
    )
    mailing.send(invitation.email, f"Join {invitation.tenant} on TraceFlow", body)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Stores the person too, if they are new. Of two who try at once, one gets in."""
    taken, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not taken:
        raise Http404
    if user.pk is None:
        user.email = invitation.email  # The link went nowhere else, so the address is theirs.
        user.save()
    invitation.tenant.admit(user, Role(invitation.role))
    with tenant_scope(invitation.tenant_id):
        what = f"Accepted the invitation “{invitation}” from {invitation.invited_by}."
        record(user.username, Act.ADMIN_CHANGE, what)
