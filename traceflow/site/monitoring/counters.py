"""Adding to the totals that /metrics reports. No label names a tenant or holds its words."""

import json
import math
from collections import defaultdict
from typing import NamedTuple

from django.db import connection

JOBS, TOKENS, MODEL_CALLS = "jobs", "tokens", "model_calls"
STAGE_BUCKETS, STAGE_SECONDS = "stage_buckets", "stage_seconds"
BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, math.inf)

# In one order, so that two workers cannot each hold a row that the other waits for.
ADD = """
INSERT INTO site_counter (name, labels, value)
SELECT * FROM unnest(%s::text[], %s::jsonb[], %s::float[]) ORDER BY 1, 2
ON CONFLICT (name, labels) DO UPDATE SET value = site_counter.value + excluded.value
"""


class Increment(NamedTuple):
    name: str
    labels: list[str]
    value: float = 1


def stage_took(stage: str, seconds: float) -> list[Increment]:
    seconds = max(seconds, 0)  # Two machines' clocks may disagree.
    bound = next(bound for bound in BOUNDS if seconds <= bound)
    return [
        Increment(STAGE_BUCKETS, [stage, str(bound)]),
        Increment(STAGE_SECONDS, [stage], seconds),
    ]


def add(increments: list[Increment]) -> None:
    sums: dict[tuple[str, str], float] = defaultdict(float)
    for name, labels, value in increments:
        sums[name, json.dumps(labels)] += value
    with connection.cursor() as cursor:
        cursor.execute(ADD, [*map(list, zip(*sums, strict=True)), [*sums.values()]])
