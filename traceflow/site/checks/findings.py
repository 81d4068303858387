from collections.abc import Callable, Iterator
from typing import Any

from django.core import checks

Findings = Iterator[checks.CheckMessage]


def check(tag: str, *, needs_database: bool = False) -> Callable[[Callable[[], Findings]], Any]:
    """Registers a check. One that cannot finish is itself a finding, and the others still run."""

    def register(examine: Callable[[], Findings]) -> Any:
        def run(databases: list[str] | None = None, **kwargs: Any) -> list[checks.CheckMessage]:
            try:
                return [*examine()] if databases or not needs_database else []
            except Exception as error:
                reason = " ".join(str(error).split())
                return [checks.Error(f"The {tag} check failed: {reason}", id="traceflow.E000")]

        return checks.register(run, tag, deploy=True)

    return register


def refusal(problem: Exception, number: str, level: int = checks.ERROR) -> checks.CheckMessage:
    """What would stop a command, in the same words."""
    return checks.CheckMessage(level, str(problem), id=number)
