"""Restoring a backup. Nothing is changed until all of it has been read and checked."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from pydantic import ValidationError

from traceflow.site import archives, database, schema, stored_files
from traceflow.site.backups import dumps
from traceflow.site.backups.archive import (
    DATABASE,
    FILES,
    MANIFEST,
    SECRET_KEY,
    BackupError,
    Manifest,
)
from traceflow.site.settings.environment import env, replace_installation_secret

OTHER_SESSIONS = """
SELECT FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()
"""


def restore(path: Path, *, overwrite: bool) -> Manifest:
    with database.schema_held(), _opened(path) as archive:
        if schema.holds_data() and not overwrite:
            raise BackupError(
                "This installation already holds data: restore into an empty TRACEFLOW_HOME or "
                "database, or add --overwrite to replace everything in this one."
            )
        manifest = _verified(archive)
        key = archive.read(SECRET_KEY).decode()
        _require_fit(manifest, key)
        earlier = stored_files.named_by(schema.Schema("owner").models().get_models(), "owner")
        for name in manifest.files:
            _put_back(archive, name, manifest.checksums[FILES + name])
        _require_stopped()
        with archive.open(DATABASE) as content:
            dumps.load(content)
        if key != settings.SECRET_KEY:
            replace_installation_secret(key)
        # Grants this installation's role its rights, and brings an older backup up to date.
        call_command("migrate", no_backup=True, verbosity=0, skip_checks=True)
        for name in earlier - {*manifest.files, *manifest.lost_files}:
            default_storage.delete(name)
    return manifest


def _opened(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except OSError as error:
        raise BackupError(f"{path} cannot be read ({error.strerror}).") from None
    except BadZipFile:
        raise BackupError(f"{path} is not a backup, or has been cut short.") from None


def _verified(archive: ZipFile) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    except (KeyError, BadZipFile, ValidationError):
        raise BackupError(f"{archive.filename} is not a backup that this release reads.") from None
    for member, expected in manifest.checksums.items():
        try:
            is_whole = archives.checksum(archive.open(member)) == expected
        except (KeyError, BadZipFile):
            is_whole = False
        if not is_whole:
            raise BackupError(f"The backup is damaged: {member} does not match its checksum.")
    return manifest


def _require_fit(manifest: Manifest, key: str) -> None:
    if not schema.Schema("owner").knows(manifest.migrations):
        raise BackupError(f"A newer release ({manifest.release}) made this backup: install that.")
    if env.str("SECRET_KEY", "") and key != settings.SECRET_KEY:
        raise BackupError(
            "The backup was made with another SECRET_KEY: unset it, or set it to what "
            f"`unzip -p FILE {SECRET_KEY}` prints."
        )
    _require_stopped()


def _require_stopped() -> None:
    with connection.cursor() as cursor:
        cursor.execute(OTHER_SESSIONS)
        if cursor.rowcount:
            raise BackupError("TraceFlow is running: stop every server and worker, then restore.")


def _put_back(archive: ZipFile, name: str, expected: str) -> None:
    def is_stored() -> bool:
        return (
            default_storage.exists(name)
            and archives.checksum(default_storage.open(name)) == expected
        )

    if is_stored():
        return
    default_storage.delete(name)
    with archive.open(FILES + name) as content:
        file = File(content)
        file.size = archive.getinfo(FILES + name).file_size
        default_storage.save(name, file)
    if not is_stored():
        raise BackupError(f"{name} does not match its checksum once stored: check the storage.")
