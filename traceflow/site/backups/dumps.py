"""pg_dump and its counterparts, run as the owner: any other role would dump empty tables."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any, cast

from django.conf import settings
from psycopg.conninfo import make_conninfo

from traceflow.site.backups.archive import BackupError

DROP_EVERYTHING = rb"""
SET client_min_messages = error;
SELECT format('DROP TABLE %I CASCADE', tablename) FROM pg_tables
WHERE schemaname = 'public' AND tableowner = current_user \gexec
SELECT format('DROP ROUTINE %s', oid::regprocedure) FROM pg_proc
WHERE pronamespace = 'public'::regnamespace AND pg_get_userbyid(proowner) = current_user
    AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e') \gexec
"""


def program(name: str) -> str:
    if found := shutil.which(name, path=settings.POSTGRES_PROGRAMS / "bin") or shutil.which(name):
        return str(found)
    raise BackupError(
        f"{name} is not installed: run `traceflow fetch_postgres`, or install PostgreSQL's client."
    )


@contextmanager
def dump(snapshot: str) -> Iterator[IO[bytes]]:
    options = ["--format=custom", f"--snapshot={snapshot}", "--exclude-table-data=core_worker"]
    with _running("pg_dump", *_address(), *options, stdout=subprocess.PIPE) as process:
        yield cast(IO[bytes], process.stdout)


def load(content: IO[bytes]) -> None:
    """Replaces every table in one transaction, which a failure at any point leaves uncommitted."""
    strictly = ["--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    portably = ["--no-owner", "--no-privileges", "--no-comments", "--file=-"]
    with _running("psql", *_address(), *strictly, stdout=subprocess.DEVNULL) as psql:
        script = cast(IO[bytes], psql.stdin)
        script.write(b"BEGIN;" + DROP_EVERYTHING)
        script.flush()
        with _running("pg_restore", *portably, stdout=script) as pg_restore:
            shutil.copyfileobj(content, cast(IO[bytes], pg_restore.stdin))
        script.write(b"ANALYZE; COMMIT;\n")


def _address() -> list[str]:
    owner: dict[str, Any] = settings.DATABASES["owner"]
    parts = {"host": owner["HOST"], "port": owner["PORT"], "user": owner["USER"]}
    address = make_conninfo(dbname=owner["NAME"], **parts | owner["OPTIONS"])
    return ["--no-password", f"--dbname={address}"]


@contextmanager
def _running(
    name: str, *arguments: str, stdout: IO[bytes] | int
) -> Iterator[subprocess.Popen[bytes]]:
    password = {"PGPASSWORD": str(settings.DATABASES["owner"].get("PASSWORD", ""))}
    with TemporaryFile() as complaints:
        process = subprocess.Popen(
            [program(name), *arguments],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=complaints,
            env=os.environ | password,  # An argument would show in the list of processes.
        )
        cause = None
        try:
            with suppress(BrokenPipeError), process:  # Then it has ended, and says why.
                yield process
        except BackupError as failure:  # What fed it may have failed only because it had.
            cause = failure
        if process.returncode:
            complaints.seek(0)
            reason = " ".join(complaints.read(500).decode(errors="replace").split())
            raise BackupError(f"{name} failed ({reason}).")
        if cause:
            raise cause
