"""Ids short enough to type on a phone."""

import re
from typing import TypeVar
from uuid import UUID

from django.db.models import Model

from traceflow.core.errors import Conflict

Row = TypeVar("Row", bound=Model)
DIGITS = 8


def short(key: UUID) -> str:
    return key.hex[:DIGITS]


def find(model: type[Row], typed: str) -> Row | None:
    start = typed.lower().replace("-", "")
    if not re.fullmatch(f"[0-9a-f]{{{DIGITS},32}}", start):
        return None
    span = (UUID(start.ljust(32, "0")), UUID(start.ljust(32, "f")))
    found = list(model._default_manager.filter(pk__range=span)[:2])
    if len(found) > 1:
        raise Conflict("Two ids start like that. Give the whole id, or use the fault's page.")
    return found[0] if found else None
