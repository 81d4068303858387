import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")

MAX_THREADS = 8  # More would only wait for the interpreter.


def on_every_core(work: Callable[[Input], Output], inputs: Iterable[Input]) -> list[Output]:
    """One text at a time is as quick as a batch, needs no padding, and always gives the same."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        return list(pool.map(work, inputs))
