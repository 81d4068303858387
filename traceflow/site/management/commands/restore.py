from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from traceflow.accounts import commands
from traceflow.site.backups.restoring import restore


class Command(commands.Command):
    help = "Restores a backup, and migrates it if an older release made it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace all existing data")

    def handle(self, file: Path, overwrite: bool, **options: Any) -> str:
        manifest = restore(file, overwrite=overwrite)
        for name in manifest.lost_files:
            self.stderr.write(f"{name} was already missing when the backup was taken.")
        return f"Restored the backup of {manifest.taken_at:%Y-%m-%d %H:%M %Z}."
