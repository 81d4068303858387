"""Storing deliveries in the transaction that stores their news, so that both happen or neither."""

from typing import Any
from uuid import uuid5

from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from agents.status import Status
from incidents.models import Review, Run
from incidents.signals import approval_requested, run_ended
from integrations.models import Delivery, Topic
from integrations.notifications.channel import Recipient
from integrations.notifications.channels import CHANNELS
from integrations.notifications.notices import Notice
from traceflow.accounts.models import Tenant
from traceflow.core.jobs import submit
from traceflow.core.rates import Limited, spend

ENDINGS = {Status.VERIFICATION_FAILED: Topic.REVIEW_WAITING, Status.ERROR: Topic.RUN_FAILED}


@receiver(run_ended)
def announce_ending(run: Run, **kwargs: Any) -> None:
    if run.status != Status.CANCELLED:
        announce(ENDINGS.get(Status(run.status), Topic.REPORT_READY), run)


@receiver(approval_requested)
def announce_request(run: Run, **kwargs: Any) -> None:
    announce(Topic.REPORT_READY, run)  # It can be read now, though the run may wait for hours.
    announce(Topic.APPROVAL_WAITING, run)


@receiver(post_save, sender=Review)
def announce_review(instance: Review, **kwargs: Any) -> None:
    announce(Topic.REVIEW_DECIDED, instance.run)


def announce(topic: Topic, run: Run) -> None:
    """An id follows from the news and the recipient, so nobody is told the same thing twice."""
    wanted = {
        uuid5(run.pk, f"{topic} {name} {recipient.address}"): (name, recipient)
        for name, channel in CHANNELS.items()
        for recipient in channel.recipients(topic, run)
    }
    if not wanted:
        return
    notice, told = Notice.about(topic, run), Delivery.objects.in_bulk(wanted)
    for pk, (name, recipient) in wanted.items():
        if pk not in told:
            _store(name, recipient, topic, notice, id=pk)


@transaction.atomic
def send_test(tenant: Tenant, channel: str, recipient: Recipient) -> None:
    _store(channel, recipient, Topic.TEST, Notice.test(tenant))
    spend(Limited.MESSAGES)


def _store(channel: str, to: Recipient, topic: Topic, notice: Notice, **fields: Any) -> None:
    delivery = Delivery.objects.create(
        channel=channel,
        address=to.address,
        recipient=to.name,
        topic=topic,
        notice=notice.model_dump(),
        **fields,
    )
    submit(delivery)
