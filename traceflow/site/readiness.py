from django.db import Error

from traceflow.core.models import Queue, Worker
from traceflow.site import warm_up


def missing_workers() -> list[str]:
    alive = set(Worker.objects.alive().values_list("queue", flat=True))
    return [f"the {queue} worker" for queue in Queue.values if queue not in alive]


def waiting_for() -> list[str]:
    try:
        missing = missing_workers()
    except Error:
        return ["the database"]
    return missing if warm_up.models_loaded.is_set() else [*missing, "the models"]
