from typing import Any

from django.core.management import CommandError, CommandParser

from traceflow.accounts import commands
from traceflow.core.models import Queue
from traceflow.site.worker import WorkerCluster


class Command(commands.Command):
    help = "Runs a worker for one queue. `up` runs one for each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=Queue.values)

    def handle(self, queue: str, **options: Any) -> None:
        WorkerCluster(Queue(queue)).run()
        raise CommandError(f"The {queue} worker died.")
