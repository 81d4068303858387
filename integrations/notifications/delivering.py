"""The job that tries a delivery. Between tries it is parked, and holds no worker."""

import random
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from integrations.models import Delivery, Topic
from integrations.models.notifications import PATIENCE, last_chance
from integrations.notifications.channel import TryLater
from integrations.notifications.channels import CHANNELS
from integrations.notifications.notices import Notice
from traceflow.core.errors import Explained
from traceflow.core.jobs import submit

PAUSE_SECONDS = (5, 60, 300, 1800, 3600)  # After each failed try; the last one repeats.
KEPT = timedelta(days=30)


def deliver(delivery: Delivery) -> None:
    if delivery.topic != Topic.TEST and (until := _quiet_until(delivery)):
        _wait(delivery, until, delivery.error or "Its server was down or had asked for a pause.")
        return
    delivery.advance(tries=delivery.tries + 1)
    try:
        receipt = CHANNELS[delivery.channel].send(delivery, Notice.model_validate(delivery.notice))
    except TryLater as problem:
        _retry(delivery, problem)
    except Explained as refusal:
        delivery.fail(str(refusal))
    else:
        delivery.finish(status=Delivery.Status.DELIVERED, receipt=receipt, error="")
    Delivery.objects.filter(created_at__lt=timezone.now() - KEPT).exclude(finished_at=None).delete()


@transaction.atomic
def send_again(deliveries: QuerySet[Delivery]) -> list[Delivery]:
    """Leaves out any that is queued or in a worker's hands at this moment."""
    resting = deliveries.exclude(finished_at=None, attempts__gt=0).exclude(
        finished_at=None, lease=None
    )
    chosen = list(resting.select_for_update())
    for delivery in chosen:
        delivery.advance(
            status=Delivery.Status.WAITING,
            finished_at=None,
            lease=None,
            lease_until=None,
            attempts=0,
            receipt="",
            quiet_until=None,
            give_up_at=last_chance(),
        )
        submit(delivery)
    return chosen


def _quiet_until(delivery: Delivery) -> datetime | None:
    """So a dead server costs one timeout a minute, however many deliveries wait for it."""
    peers = Delivery.objects.filter(
        channel=delivery.channel, finished_at=None, quiet_until__gt=timezone.now()
    )
    if not CHANNELS[delivery.channel].has_one_server:
        peers = peers.filter(address=delivery.address)
    until: datetime | None = peers.aggregate(until=Max("quiet_until"))["until"]
    return until


def _retry(delivery: Delivery, problem: TryLater) -> None:
    if delivery.topic == Topic.TEST:  # Someone is waiting to hear how it went.
        delivery.fail(str(problem))
        return
    seconds = PAUSE_SECONDS[min(delivery.tries, len(PAUSE_SECONDS)) - 1]
    pause = timedelta(seconds=seconds * random.uniform(1, 1.2))
    now, quiet = timezone.now(), min(problem.quiet or timedelta(), PATIENCE)
    _wait(delivery, now + max(pause, quiet), str(problem), quiet_until=now + quiet)


def _wait(delivery: Delivery, until: datetime, reason: str, **fields: Any) -> None:
    if until > delivery.give_up_at:
        delivery.fail(f"{reason} It was given up.")
    else:
        delivery.park(until, error=reason, **fields)
