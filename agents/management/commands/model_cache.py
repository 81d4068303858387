from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from agents.llm import cache
from agents.models import CachedReply
from traceflow.accounts.commands import TenantCommand
from traceflow.core.tenancy import EVERY_CASE, case_scope


class Command(TenantCommand):
    help = "Exports a tenant's cached model replies to stdout, imports them, or clears them."

    def add_arguments(self, parser: CommandParser) -> None:
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--export", action="store_true")
        action.add_argument("--import", dest="recording", type=Path, metavar="FILE")
        action.add_argument("--clear", action="store_true")

    def handle(self, *, export: bool, recording: Path | None, **options: Any) -> None:
        if export:
            for line in cache.recording():
                self.stdout.write(line)
        elif recording:
            self.stdout.write(f"Replies imported: {self._load(recording)}.")
        else:
            with case_scope(EVERY_CASE):
                self.stdout.write(f"Replies cleared: {CachedReply.objects.all().delete()[0]}.")

    def _load(self, path: Path) -> int:
        try:
            with path.open("rb") as lines:
                return cache.load(lines)
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        except ValueError:
            raise CommandError(f"{path} is not a file that --export wrote.") from None
