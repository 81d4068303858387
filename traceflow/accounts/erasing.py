"""Deleting a tenant, with what its rows' own deletion would leave behind."""

from contextlib import suppress
from functools import partial

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import CharField
from django.db.models.functions import Cast

from traceflow.accounts.models import Tenant
from traceflow.core.tenancy import EVERY_CASE, case_scope, tenant_scope


def erase(tenant: Tenant) -> None:
    folder = str(tenant.pk)
    with tenant_scope(tenant.pk), case_scope(EVERY_CASE), transaction.atomic():
        _forget_admin_history(tenant)
        tenant.delete()
        transaction.on_commit(partial(_remove_folder, folder))


def _forget_admin_history(tenant: Tenant) -> None:
    """Django's own log of admin changes names the rows, and knows nothing of tenants."""
    for model in apps.get_models():
        if hasattr(model, "tenant_id"):
            rows = model._base_manager.filter(tenant=tenant)
            LogEntry.objects.filter(
                content_type=ContentType.objects.get_for_model(model),
                object_id__in=rows.values_list(Cast("pk", CharField())),
            ).delete()


def _remove_folder(folder: str) -> None:
    """Takes also the files that no row names, as a crash during an upload can leave."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in folders:
            _remove_folder(f"{folder}/{name}")
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
