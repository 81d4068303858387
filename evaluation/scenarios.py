"""The bundled cases that bring their own files: logs, series, deployments, diffs and runbooks.

A line that holds `{10:00..10:30/60}` is written once every 60 seconds, with that time of day in
that place. In it `{40~5}` is a number within 5 of 40, `{40>90}` climbs evenly, and `{#}` is an id.
A file with such lines is then put in order of time.
"""

import random
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import yaml
from django.conf import settings
from django.core.files.base import ContentFile
from django.utils import timezone

from evaluation.cases import CaseSpec
from evaluation.importing.storing import store_set
from evaluation.models import EvalSet
from knowledge.library.uploads import add_document
from traceflow.accounts.actors import Actor
from traceflow.core.jobs import wait_for

FOLDER: Path = settings.FIXTURES / "software"
SETS = ("demo", "development", "holdout")

_SPAN = re.compile(r"\{(\d\d:\d\d(?::\d\d)?)\.\.(\d\d:\d\d)/(\d+)\}")
_NUMBER = re.compile(r"\{(\d+(?:\.(\d+))?)([~>])([\d.]+)\}")
_CLOCK = re.compile(r"(?<![\d+-])\d\d:\d\d(?::\d\d)?")


class Scenario(CaseSpec):
    files: dict[str, str]


def scenarios(name: str) -> list[Scenario]:
    return [*map(Scenario.model_validate, yaml.safe_load((FOLDER / f"{name}.yaml").read_bytes()))]


def upload(actor: Actor, chosen: list[Scenario]) -> None:
    """As anyone would: with a category, and without saying what kind of file each is."""
    documents = [
        add_document(actor, ContentFile(expand(text).encode(), name), category=scenario.family)
        for scenario in chosen
        for name, text in scenario.files.items()
    ]
    for document in documents:
        wait_for(document)


def load(actor: Actor, name: str) -> EvalSet:
    chosen = scenarios(name)
    upload(actor, chosen)
    filed = {"day": timezone.localdate()}  # Whenever they are run, their files are new.
    cases = [CaseSpec.model_validate(each.model_dump(exclude={"files"}) | filed) for each in chosen]
    return store_set(actor, f"Software {name}", cases, [])


def expand(text: str) -> str:
    if not _SPAN.search(text):
        return text
    chance = random.Random(text)
    timed, clock = [], ""
    for line in (each for template in text.splitlines() for each in _repeated(template, chance)):
        clock = found[0] if (found := _CLOCK.search(line)) else clock
        timed.append((clock, line))
    return "".join(f"{line}\n" for _, line in sorted(timed, key=lambda pair: pair[0]))


def _repeated(line: str, chance: random.Random) -> Iterator[str]:
    if not (span := _SPAN.search(line)):
        yield line
        return
    first, last = (datetime.fromisoformat(f"2000-01-01T{clock}") for clock in span.groups()[:2])
    step = timedelta(seconds=int(span[3]))
    steps = (last - first) // step
    for done in range(steps + 1):
        text = line.replace(span[0], f"{first + done * step:%H:%M:%S}")
        text = text.replace("{#}", str(chance.randrange(10_000, 99_999)))
        yield _NUMBER.sub(partial(_number, chance, done / max(steps, 1)), text)


def _number(chance: random.Random, progress: float, found: re.Match[str]) -> str:
    base, other = float(found[1]), float(found[4])
    change = chance.uniform(-other, other) if found[3] == "~" else progress * (other - base)
    return f"{base + change:.{len(found[2] or '')}f}"
