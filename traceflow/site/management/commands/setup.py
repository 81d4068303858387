from typing import Any

from django.core.management import CommandParser

from traceflow.accounts import commands
from traceflow.site import demo, first_start


class Command(commands.Command):
    help = "Prepares the database and the first login for `serve` and `work`, as `up` would."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-demo", action="store_true", help="leave the demo plant out")

    def handle(self, no_demo: bool, **options: Any) -> str:
        if not first_start.is_due():
            return "The database is ready."
        if not no_demo:
            demo.load()
        return first_start.create_operator()
