"""Filling eval sets. A case replaces the one with its id, and no other is touched."""

from evaluation.importing.storing import case_from_incident, import_file

__all__ = ["case_from_incident", "import_file"]
