"""Bringing the database, embedded or outside, to a state that commands can use."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from traceflow.core.row_security import require_unprivileged_role
from traceflow.site.postgres import EmbeddedPostgres

MIGRATION_LOCK = 0x7ACEF10


def embedded() -> EmbeddedPostgres | None:
    return EmbeddedPostgres(settings.EMBEDDED_DATABASE) if settings.EMBEDDED_DATABASE else None


@contextmanager
def reachable() -> Iterator[None]:
    server = embedded()
    running: AbstractContextManager[None] = server.running() if server else nullcontext()
    with running:
        _connect("default", "DATABASE_URL")
        try:
            yield
        finally:
            connections.close_all()


def bring_up_to_date() -> None:
    require_unprivileged_role()
    if _is_migrated():
        return
    require_owner()
    print("Preparing the database...", file=sys.stderr)
    with connections["owner"].cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])  # Until it is closed.
    call_command("migrate", verbosity=0, skip_checks=True)
    connections["owner"].close()


def require_owner() -> None:
    if "owner" not in connections:
        raise ImproperlyConfigured(
            "The database needs migrating: set DATABASE_ADMIN_URL to a role that owns it."
        )
    _connect("owner", "DATABASE_ADMIN_URL")


def _is_migrated() -> bool:
    with connection.cursor() as cursor:
        # Rights are granted last, so a first migration that was cut short fails this too.
        cursor.execute("SELECT has_table_privilege(to_regclass('django_migrations'), 'SELECT')")
        if not cursor.fetchone()[0]:
            return False
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _connect(alias: str, setting: str) -> None:
    try:
        connections[alias].ensure_connection()
    except OperationalError as error:
        reason = str(error).splitlines()[0].rpartition("failed: ")[2]
        raise ImproperlyConfigured(
            f"The database cannot be reached ({reason}): start it, or correct {setting}."
        ) from error
