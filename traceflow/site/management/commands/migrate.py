from typing import Any

from django.core.management.commands import migrate

from traceflow.site import database


class Command(migrate.Command):
    help = "Updates the database's schema. Other commands do this when it is needed."

    def handle(self, *args: Any, **options: Any) -> None:
        database.require_owner()
        super().handle(*args, **options | {"database": "owner"})
