from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.core.management.commands import migrate

from traceflow.core.errors import Explained
from traceflow.core.tenancy import tenant_scope
from traceflow.site import database, schema
from traceflow.site.backups.taking import back_up


class Command(migrate.Command):
    help = "Updates the database's schema. Other commands do this when it is needed."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_true", help="do not back up first")

    def handle(self, *args: Any, **options: Any) -> None:
        with database.schema_held():
            if not (options["no_backup"] or options["plan"] or options["check_unapplied"]):
                self.back_up_if_upgrading()
            with tenant_scope(0):  # Adding a `tenant` column reads its default. Nobody has this id.
                super().handle(*args, **options | {"database": "owner"})

    def back_up_if_upgrading(self) -> None:
        current = schema.Schema("owner")
        if not (current.is_behind and schema.holds_data()):
            return
        # Named for what it holds, so that an upgrade that fails again and again fills no disk.
        path = settings.HOME / "backups" / f"before-upgrade-{len(current.applied)}.zip"
        path.parent.mkdir(mode=0o700, exist_ok=True)
        self.stderr.write(f"Backing up to {path} before upgrading...", str)
        try:
            back_up(path)
        except Explained as failure:
            advice = "Nothing was upgraded. `traceflow migrate --no-backup` goes on without one."
            raise CommandError(f"{failure} {advice}") from None
