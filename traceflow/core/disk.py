"""A full disk: noticing one, and keeping uploads from filling it under the database."""

import errno
import os
import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from psycopg.errors import DiskFull

WAL_SEGMENT_BYTES = 2**24  # With less than this, PostgreSQL stops.
FULL = (
    "The server's disk is full, so this was not stored. All that was accepted before is safe. "
    "Free some space, then try again."
)


def is_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return error is not None and (isinstance(error, DiskFull) or is_full(error.__cause__))


def is_nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < WAL_SEGMENT_BYTES


class DiskStorage(FileSystemStorage):
    """Stores a file whole and durably, or not at all."""

    def _save(self, name: str, content: "File[Any]") -> str:
        folder = next(each for each in Path(self.path(name)).parents if each.exists())
        if shutil.disk_usage(folder).free - content.size < settings.MIN_FREE_MB * 2**20:
            reason = f"The last {settings.MIN_FREE_MB} MB are kept for the database (MIN_FREE_MB)"
            raise OSError(errno.ENOSPC, reason)
        try:
            name = str(super()._save(name, content))  # type: ignore[misc]
            for path in (self.path(name), Path(self.path(name)).parent):
                _sync(path)
        except OSError:
            self.delete(name)
            raise
        return name


def _sync(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
