from typing import Any

from django.conf import settings

from traceflow.accounts import commands
from traceflow.site import postgres


class Command(commands.Command):
    help = "Downloads PostgreSQL's programs, which also back up an outside database."

    def handle(self, **options: Any) -> str:
        postgres.install()
        return f"PostgreSQL is in {settings.POSTGRES_PROGRAMS}."
