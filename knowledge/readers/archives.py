"""Word and Excel files are ZIP archives, which can unpack to far more than they weigh."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_UNPACKED_BYTES


def damaged(program: str) -> Unreadable:
    return Unreadable(
        f"The file is damaged, protected by a password, or not in {program}'s current format. "
        f"Open it in {program} and save a copy without a password."
    )


def open_archive(path: Path, program: str) -> ZipFile:
    try:
        archive = ZipFile(path)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(program) from error
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        archive.close()
        raise Unreadable(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. "
            "Split it into smaller files."
        )
    return archive
