from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from traceflow.accounts import commands
from traceflow.site import archives
from traceflow.site.tenant_export import export


class Command(commands.Command):
    help = "Writes all of one tenant's rows and files to a ZIP archive."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path)

    def handle(self, slug: str, file: Path, **options: Any) -> str:
        tenant = commands.find_tenant(slug)
        archives.require_new(file)
        for name in export(tenant, file):
            self.stderr.write(f"{name} is missing from storage, and so from the export.")
        return f"Wrote {file}."
