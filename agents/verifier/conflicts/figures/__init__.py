"""Statements of a limit, a setting or an interval."""

from agents.verifier.conflicts.figures.reading import read

__all__ = ["read"]
