"""Emailing a link that resets a password.

A worker looks the address up, so a request's reply and its timing are the same for every address.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db.models.functions import Now
from django.urls import reverse
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django_q.tasks import async_task

from traceflow.accounts import mailing
from traceflow.accounts.models import User
from traceflow.core.errors import Explained
from traceflow.core.jobs.broker import Broker, lane
from traceflow.core.models import Queue

LANE = lane(Queue.DELIVERY, 0)  # No tenant's, so a flood of requests costs each tenant one turn.
MAX_WAITING = 200
PAUSE = timedelta(minutes=5)  # Between two links for one person.


class QueuedResetForm(PasswordResetForm):
    def clean(self) -> None:
        if not mailing.is_set_up():
            raise ValidationError(mailing.NO_SERVER)
        if Broker(LANE).queue_size() >= MAX_WAITING:
            raise ValidationError(f"{MAX_WAITING} requests are waiting. Try again in a minute.")

    def save(self, *args: Any, **kwargs: Any) -> None:
        async_task(send_links, self.cleaned_data["email"], broker=Broker(LANE))


def send_links(address: str) -> None:
    for user in PasswordResetForm().get_users(address):
        rested = User.objects.filter(pk=user.pk).exclude(reset_sent_at__gt=Now() - PAUSE)
        if rested.update(reset_sent_at=Now()):
            with suppress(Explained):  # It has been logged, and nobody else may know of it.
                mailing.send(user.email, "Reset your TraceFlow password", _letter(user))


def _letter(user: User) -> str:
    keys = [urlsafe_base64_encode(force_bytes(user.pk)), default_token_generator.make_token(user)]
    return (
        f"Someone asked to reset the password of {user.username}. If it was not you, do nothing."
        f"\n\nThis link works once, for {settings.PASSWORD_RESET_TIMEOUT // 3600} hours:\n"
        f"{settings.PUBLIC_URL}{reverse('password_reset_confirm', args=keys)}"
    )
