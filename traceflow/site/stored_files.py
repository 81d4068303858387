"""The files that rows point to, on disk or in S3."""

from collections.abc import Iterable

from django.db.models import FileField, Model


def named_by(models: Iterable[type[Model]], using: str) -> set[str]:
    """Every tenant's through the owner's connection; the active tenant's through the default."""
    return {
        name
        for model in models
        for field in model._meta.concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.using(using).values_list(field.name, flat=True)
        if name
    }
