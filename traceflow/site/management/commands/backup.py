from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from traceflow.accounts import commands
from traceflow.site import archives, database, schema
from traceflow.site.backups.taking import back_up


class Command(commands.Command):
    help = "Writes the database, the stored files and the secret key to one file, while running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> str:
        archives.require_new(file)
        database.require_owner()
        if not schema.holds_data():  # Most likely a scheduled job that lacks the settings.
            raise CommandError(
                "There is nothing to back up: check TRACEFLOW_HOME and DATABASE_URL."
            )
        manifest = back_up(file)
        for name in manifest.lost_files:
            self.stderr.write(f"{name} is missing from storage, and so from the backup.")
        size = f"{file.stat().st_size / 2**20:,.1f} MB"
        return f"Wrote {file} ({size}). It holds every tenant's data and keys: keep it private."
