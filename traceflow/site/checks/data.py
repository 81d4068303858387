"""Checks of the database and of what it says is stored."""

from collections.abc import Iterator

from django.core.checks import WARNING, Error, Warning
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage
from django.db import connection

from knowledge.models import Document
from traceflow.accounts.models import Tenant
from traceflow.core.row_security import require_unprivileged_role, tenant_models
from traceflow.core.tenancy import EVERY_CASE, case_scope, tenant_scope
from traceflow.site import archives, database, readiness, secret_key, stored_files
from traceflow.site.checks.findings import Findings, check, refusal
from traceflow.site.checks.outside import hosts_no_longer_allowed

CHECKSUMS = "checksums"
UNGUARDED = """
SELECT name FROM unnest(%s::text[]) name WHERE NOT row_security_active(name) ORDER BY name
"""


@check("roles", needs_database=True)
def roles() -> Findings:
    try:
        require_unprivileged_role()
    except ImproperlyConfigured as problem:
        yield refusal(problem, "traceflow.E002")
    try:
        database.require_owner()
    except ImproperlyConfigured as problem:  # A machine that only serves may do without.
        yield refusal(problem, "traceflow.W003", WARNING)


@check("schema", needs_database=True)
def schema_and_rows() -> Findings:
    try:
        if not database.is_up_to_date():
            yield Warning(
                "The database has not been prepared for this release.",
                "Run `traceflow migrate`. `up` does so too.",
                id="traceflow.W004",
            )
            return
        secret_key.require_match()
    except ImproperlyConfigured as problem:
        yield refusal(problem, "traceflow.E005")
        return
    yield from _row_security()
    yield from _workers()
    yield from _missing_files()
    for tenant in _each_tenant():
        yield from hosts_no_longer_allowed(tenant)


@check(CHECKSUMS, needs_database=True)
def unaltered_documents() -> Findings:
    for tenant in _each_tenant():
        for document in Document.objects.exclude(file=""):
            name = str(document.file)
            if not default_storage.exists(name):
                continue  # Another check says so.
            if archives.checksum(default_storage.open(name)) != document.sha256:
                yield Error(
                    f"The file {name} ({document}, of {tenant.slug}) has been altered.",
                    "Copy it from a backup, or delete the document and upload it again.",
                    id="traceflow.E009",
                )


def _row_security() -> Findings:
    with connection.cursor() as cursor:
        cursor.execute(UNGUARDED, [[model._meta.db_table for model in tenant_models()]])
        if tables := [name for (name,) in cursor.fetchall()]:
            yield Error(
                f"Row-level security does not guard {len(tables)} table(s), such as {tables[0]}.",
                "Run `traceflow migrate`, which turns it on.",
                id="traceflow.E006",
            )


def _workers() -> Findings:
    if missing := readiness.missing_workers():
        yield Warning(
            f"No heartbeat from {' or '.join(missing)}: stopped, still starting, or stalled.",
            "Run `traceflow up`, or `traceflow work QUEUE`. Waiting work is kept until then.",
            id="traceflow.W007",
        )


def _missing_files() -> Findings:
    for tenant in _each_tenant():
        for model in tenant_models():
            for name in sorted(stored_files.named_by([model], "default")):
                if not default_storage.exists(name):
                    yield Error(
                        f"The file {name} ({model._meta.verbose_name}, {tenant.slug}) is missing.",
                        "Copy it from a backup. Several machines must share one S3_BUCKET.",
                        id="traceflow.E008",
                    )


def _each_tenant() -> Iterator[Tenant]:
    for tenant in Tenant.objects.all():
        with tenant_scope(tenant.pk), case_scope(EVERY_CASE):
            yield tenant
