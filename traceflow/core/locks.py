from django.db import connection

from traceflow.core.tenancy import current_tenant_id


def take_turns(subject: str) -> None:
    """Makes the tenant's other work on the same subject wait until this transaction ends."""
    with connection.cursor() as cursor:
        key = f"{subject} of {current_tenant_id()}"
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [key])
