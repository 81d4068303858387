"""The one refusal for files whose structure is nested without end."""

from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_NESTING


class TooDeep(Unreadable):
    def __init__(self) -> None:
        super().__init__(
            f"The file is nested too deeply: the limit is {MAX_NESTING} levels. "
            "Flatten it, or save it as PDF."
        )


def check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise TooDeep
