"""One key for every process: the queue drops tasks that were signed with another."""

from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.utils.crypto import salted_hmac

from traceflow.site.models import KeyFingerprint


def require_match(using: str = "default") -> None:
    if KeyFingerprint._meta.db_table not in connections[using].introspection.table_names():
        return
    first, _ = KeyFingerprint.objects.using(using).get_or_create(defaults={"digest": _digest()})
    if first.digest != _digest():
        raise ImproperlyConfigured(
            "This database is used with another SECRET_KEY: set the same one on every machine "
            "(the first keeps it in the file secret_key in its data folder), or, if it is lost or "
            "being changed, run `traceflow adopt_key`."
        )


def adopt() -> None:
    KeyFingerprint.objects.update_or_create(defaults={"digest": _digest()})


def _digest() -> str:
    return salted_hmac("fingerprint", "", algorithm="sha256").hexdigest()
