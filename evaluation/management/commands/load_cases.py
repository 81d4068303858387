from typing import Any

from django.core.management import CommandParser

from evaluation import scenarios
from traceflow.accounts.commands import TenantCommand


class Command(TenantCommand):
    help = "Adds a bundled set of software cases, and their files, to a tenant kept for evals."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", choices=scenarios.SETS)

    def handle(self, name: str, **options: Any) -> None:
        self.stdout.write(f"Run it with: eval “{scenarios.load(self.actor, name).name}” --quick")
