"""An engine supplies the Investigator and the Diagnostician; all else is the same for each."""

from collections.abc import Callable
from typing import Protocol

from agents.case import Case
from agents.local import LocalEngine
from agents.report import Report


class Engine(Protocol):
    def investigate(self) -> None: ...

    def diagnose(self) -> Report: ...


ENGINES: dict[str, Callable[[Case], Engine]] = {"local": LocalEngine}


def available_engines() -> list[str]:
    """Those that the active tenant can use, its default first."""
    return ["local"]
