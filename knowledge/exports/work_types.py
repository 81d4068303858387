"""Whether an export's type of work says that an order was planned."""

import re
from functools import lru_cache

YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0"}

_SORTS = re.compile("type|class|category|kind|code", re.IGNORECASE)  # Its "1" is no "yes".
_UNPLANNED = re.compile(
    r"\b(cm|em|bd|bm|corr|corrective|break ?down|emergency|reactive|repair|fault|failure|damage"
    r"|call ?out|(un|non|not) ?(planned|scheduled|routine|preventive|preventative|pm))\b"
)
_PLANNED = re.compile(
    r"\b(pm|ppm|pdm|prev|preventive|preventative|predictive|planned|scheduled|routine|periodic"
    r"|statutory|inspection|insp|calibration|lubrication|servicing|changeover|project)\b(?! ?\d)"
)


@lru_cache(maxsize=1000)
def is_planned(cell: str, title: str) -> bool | None:
    """None for a site's own code: "PM01" is a breakdown at one plant and a service at the next."""
    said = cell.casefold()
    if said in YES | NO:  # The column's title is then the question.
        asked = None if _SORTS.search(title) else _names_planned_work(title)
        return None if asked is None else asked == (said in YES)
    return _names_planned_work(cell)


def _names_planned_work(text: str) -> bool | None:
    """A planned repair still mends a failure."""
    spaced = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
    if _UNPLANNED.search(spaced):
        return False
    return True if _PLANNED.search(spaced) else None
