"""Finding the passage that explains a fault, or knowing that none does."""

from knowledge.search.searching import search, warm_up
from knowledge.search.values import Decline, Hit, Mode, Query, Results

__all__ = ["Decline", "Hit", "Mode", "Query", "Results", "search", "warm_up"]
