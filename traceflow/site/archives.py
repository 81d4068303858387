"""Writing a ZIP archive of private data: for its owner alone, and whole or not at all."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZipFile, ZipInfo

from django.core.management import CommandError

CHUNK_BYTES = 2**20


def require_new(path: Path) -> None:
    if path.exists():
        raise CommandError(f"{path} exists already: choose another name.")
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise CommandError(f"{path.parent} is not a folder that you can write to.")


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    with TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w") as archive:
                yield archive
            os.fsync(file.fileno())
        draft.replace(path)


def new_member(archive: ZipFile, name: str) -> IO[bytes]:
    return archive.open(ZipInfo(name, time.localtime()[:6]), "w", force_zip64=True)


def add(archive: ZipFile, name: str, content: IO[bytes]) -> str:
    """Returns the SHA-256 of what was written."""
    digest = hashlib.sha256()
    with new_member(archive, name) as member:
        while chunk := content.read(CHUNK_BYTES):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def checksum(content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    with content:
        while chunk := content.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
