from functools import partial

from django.db import transaction
from django.db.models.fields.files import FieldFile


def delete_on_commit(file: FieldFile) -> None:
    """Storage cannot roll back, so a file goes only once its row's change is certain."""
    if file.name:
        transaction.on_commit(partial(file.storage.delete, file.name))
