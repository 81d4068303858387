"""Refusals that every interface words the same way. Bad input is Django's ValidationError."""

from django.core.exceptions import ImproperlyConfigured


class Conflict(Exception):
    """The request lost a race, or clashes with what is already stored."""


class Explained(Exception):
    """A failure whose message was written for users."""


class TooOften(Explained):
    """The tenant is past a rate. Nothing was stored."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # Seconds.


def explain(error: Exception) -> str:
    """What a user may be told of an unexpected error, whose own text could hold anything."""
    if isinstance(error, Explained | ImproperlyConfigured):
        return str(error)
    return f"An unexpected {type(error).__name__} stopped it. The server's log has the details."
