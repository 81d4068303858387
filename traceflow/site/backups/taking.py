"""Backing up while the installation runs."""

import io
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connections
from django.utils import timezone

from traceflow.site import archives, database, secret_key, stored_files
from traceflow.site.backups import dumps
from traceflow.site.backups.archive import DATABASE, FILES, MANIFEST, SECRET_KEY, Manifest
from traceflow.site.schema import Schema


def back_up(path: Path) -> Manifest:
    with database.schema_held(), archives.writing(path) as archive:
        secret_key.require_match("owner")
        manifest = _Backup(archive).take()
        archives.add(archive, MANIFEST, io.BytesIO(manifest.model_dump_json(indent=1).encode()))
    return manifest


class _Backup:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.schema = Schema("owner")
        self.checksums: dict[str, str] = {}
        self.missing: set[str] = set()

    def take(self) -> Manifest:
        """Dumps the first snapshot whose files have all been copied.

        A file is deleted just after its row, so it can go while a snapshot still names it. The
        next snapshot no longer will, unless the file has really been lost.
        """
        models = self.schema.models().get_models()
        while True:
            with database.frozen("owner"), connections["owner"].cursor() as cursor:
                cursor.execute("SELECT pg_export_snapshot()")
                snapshot, taken_at = cursor.fetchone()[0], timezone.now()
                names = stored_files.named_by(models, "owner")
                if self._copy(names - self.missing):
                    with dumps.dump(snapshot) as content:
                        self.checksums[DATABASE] = archives.add(self.archive, DATABASE, content)
                    break
        key = io.BytesIO(settings.SECRET_KEY.encode())
        self.checksums[SECRET_KEY] = archives.add(self.archive, SECRET_KEY, key)
        members = [DATABASE, SECRET_KEY, *(FILES + name for name in sorted(names - self.missing))]
        return Manifest(
            release=version("traceflow"),
            taken_at=taken_at,
            migrations=sorted(self.schema.applied),
            checksums={member: self.checksums[member] for member in members},
            lost_files=sorted(names & self.missing),
        )

    def _copy(self, names: set[str]) -> bool:
        for name in sorted(names):
            if (member := FILES + name) not in self.checksums:
                try:
                    with default_storage.open(name) as file:
                        self.checksums[member] = archives.add(self.archive, member, file)
                except FileNotFoundError:
                    self.missing.add(name)
        return names.isdisjoint(self.missing)
