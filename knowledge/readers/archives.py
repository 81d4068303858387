"""Word and Excel files are ZIP archives, which can unpack to far more than they weigh."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_UNPACKED_BYTES


def damaged(program: str) -> Unreadable:
    return Unreadable(
        f"The file is damaged, protected by a password, or not in {program}'s current format. "
        f"Open it in {program} and save a copy without a password."
    )


@contextmanager
def open_archive(path: Path, program: str) -> Iterator[ZipFile]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise Unreadable(
                        "The file unpacks to more than the limit of "
                        f"{MAX_UNPACKED_BYTES // 10**6:,} MB. Split it into smaller files."
                    )
                yield archive
        # zipfile raises any of these, depending on which bytes are broken.
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
            raise damaged(program) from error
