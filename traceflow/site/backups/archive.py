"""The backup's format: a ZIP archive whose manifest holds every other member's SHA-256."""

from datetime import datetime

from pydantic import BaseModel

from traceflow.core.errors import Explained
from traceflow.site.schema import Migration

MANIFEST = "manifest.json"
DATABASE = "database.dump"
SECRET_KEY = "secret_key"
FILES = "files/"


class BackupError(Explained):
    pass


class Manifest(BaseModel):
    release: str
    taken_at: datetime
    migrations: list[Migration]
    checksums: dict[str, str]
    lost_files: list[str]  # Named by a row, but already missing from storage.

    @property
    def files(self) -> list[str]:
        return [name.removeprefix(FILES) for name in self.checksums if name.startswith(FILES)]
