"""Every feature through the page, the API and the command, in a small plant and a large one."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from evaluation.benchmarks.addresses import CALLS, PAGES
from evaluation.benchmarks.browser import Browser
from evaluation.benchmarks.figures import Figure, milliseconds, percentile
from evaluation.benchmarks.installation import Failed, Installation, settled, until
from evaluation.benchmarks.plant import CATEGORY, Plant

ENTRIES, WORK_ORDERS, FAULTS, CASES = 30, 1000, 10, 3  # The small input.
REPEATS = 9

Timing = tuple[str, str, float]  # Section, name and milliseconds.


def measure(site: Installation) -> Iterator[Figure]:
    for slug in ("small", "large"):
        site.run("create_tenant", slug)
    site.start("--no-demo")
    small, large = [[*Visit(site, *size).timings()] for size in (("small", 1), ("large", 10))]
    for (section, name, first), (*_, second) in zip(small, large, strict=True):
        yield Figure(section, name, "ms", [first, second], 150 if section == "Pages" else None)
    yield from _footprint(site)


def _footprint(site: Installation) -> Iterator[Figure]:
    figure = partial(Figure, "The installation")
    yield figure("idle memory (PSS), with every model loaded", "MB", [_megabytes(site)], 2000)
    for command in (["--help"], ["create_token", "small", "--role", "viewer"]):
        seconds = percentile(partial(site.run, *command), 3) / 1000
        yield figure(f"traceflow {command[0]}", "s", [seconds], 1.5)
    site.stop()
    yield figure("warm `up` to ready", "s", [milliseconds(site.start) / 1000], 15)
    yield figure("idle memory (PSS), just started", "MB", [_megabytes(site)], 2000)


def _megabytes(site: Installation) -> float:
    time.sleep(1)
    processes = {*site.processes(), site.database(), *site.database().children()}
    processes |= {*filter(None, [each.parent() for each in site.processes("serve")])}  # `up`.
    return sum(each.memory_full_info().pss for each in processes) / 1e6


class Visit:
    """One tenant, from empty to in daily use."""

    def __init__(self, site: Installation, slug: str, scale: int) -> None:
        self.site, self.slug, self.scale = site, slug, scale
        self.api = site.api(slug)
        self.browser = Browser(site, slug)
        # One for each way in, since a file that is already there is not read again.
        self.plants = [Plant(f"{slug}-{way}", ENTRIES * scale) for way in range(3)]
        self.plant = self.plants[0]

    def timings(self) -> Iterator[Timing]:
        yield from self.adding_manuals()
        yield from self.importing_history()
        yield from self.diagnosing()
        yield from self.following_up()
        yield from self.reading()
        yield from self.operating()

    def adding_manuals(self) -> Iterator[Timing]:
        section = f"A manual of {ENTRIES} or {ENTRIES * 10} faults, until it is ready"
        one, two, three = [self.file(f"{it.seed}.md", it.manual()) for it in self.plants]

        def on_page() -> None:
            self.browser.submit("/library/add/", file=two)
            self.ready(f"/documents/{self.first('/documents')['id']}")

        yield section, "API", milliseconds(lambda: self.upload("/documents", one))
        yield section, "page", milliseconds(on_page)
        yield section, "command", self.command("ingest", three)

    def importing_history(self) -> Iterator[Timing]:
        section = f"An export of {WORK_ORDERS:,} or {WORK_ORDERS * 10:,} work orders, until stored"
        rows = WORK_ORDERS * self.scale
        one, two, three = [self.file(f"{it.seed}.csv", it.export(rows)) for it in self.plants]

        def on_page() -> None:
            preview = self.browser.submit("/history/imports/", file=two)
            until(lambda: 'name="import"' in self.browser.get(preview).text, pause=0.02)
            self.browser.submit(preview, **{"import": ""})
            self.ready(f"/history/imports/{PurePath(preview).name}")

        for name, action in {
            "API": lambda: self.upload("/history/imports", one),
            "page, with its preview": on_page,
            "command": lambda: self.site.run("import_history", "--tenant", self.slug, three),
        }.items():
            yield section, name, milliseconds(action)
            until(lambda: not self.site.ask("SELECT count(*) FROM django_q_ormq"))  # Its vectors.

    def diagnosing(self) -> Iterator[Timing]:
        section = "A fault, until its report"

        def on_page() -> None:
            address = self.browser.submit("/faults/new/", **self.plant.fault())
            settled(self.api, f"/incidents/{PurePath(address).name}")
            self.browser.get(address)

        def through_api() -> None:
            ticket = self.post("/incidents", self.plant.fault())["ticket_id"]
            settled(self.api, f"/incidents/{ticket}")

        yield section, "API", percentile(through_api, FAULTS * self.scale)
        yield section, "page, from opening the form", percentile(on_page, REPEATS)
        fault = self.plant.fault()
        yield section, "command", self.command("diagnose", "--machine=LINE-0", fault["description"])

    def following_up(self) -> Iterator[Timing]:
        ticket = self.first("/incidents")["ticket_id"]
        incident, page = f"/incidents/{ticket}", f"/faults/{ticket}/"
        claim = {"claim": "A worn bearing made it hot.", "evidence": ["It ran hot: worn bearing."]}
        self.post("/verify", claim)  # The first loads the model.
        actions: dict[str, Callable[[], object]] = {
            "search, API": lambda: self.search(None),
            "search with the reranker, API": lambda: self.search("rerank"),
            "check a claim, API": lambda: self.post("/verify", claim),
            "run again, API": lambda: (self.post(f"{incident}/runs"), settled(self.api, incident)),
            "comment, page": lambda: self.browser.submit(page, text="Seen again.", photo=""),
            "confirm the cause, page": lambda: self.browser.submit(page, cause="A loose bolt."),
            "confirm the cause, API": lambda: self.post(
                f"{incident}/resolution", {"cause": "Rust."}
            ),
        }
        for name, action in actions.items():
            yield (
                "Searching and following up",
                name,
                percentile(action, 3 if "rerank" in name else REPEATS),
            )

    def reading(self) -> Iterator[Timing]:
        incident = self.first("/incidents?status=completed")
        ids = {
            "fault": incident["ticket_id"],
            "run": incident["run_id"],
            "document": self.first("/documents")["id"],
            "machine": self.first("/machines")["id"],
        }
        for page in PAGES:
            yield "Pages", page, percentile(partial(self.browser.get, page.format(**ids)), REPEATS)
        for call in CALLS:
            yield (
                "Reading the API",
                call,
                percentile(partial(self.get, call.format(**ids)), REPEATS),
            )

    def operating(self) -> Iterator[Timing]:
        section = "Other commands"
        cases = [
            {"id": number, "family": CATEGORY, "expected_status": "completed"} | self.plant.fault()
            for number in range(CASES * self.scale)
        ]
        source = self.file(f"{self.slug}.jsonl", "\n".join(map(json.dumps, cases)))
        evaluating = self.command("eval", "--quick", "--import", source)
        yield section, f"eval of {CASES} or {CASES * 10} cases", evaluating
        for command in (["export_tenant", self.slug], ["backup"]):
            archive = self.site.home / f"{command[0]}-{self.slug}.zip"
            yield section, command[0], milliseconds(partial(self.site.run, *command, archive))

    def file(self, name: str, text: str) -> Path:
        path = self.site.home / name
        path.write_text(text)
        return path

    def command(self, name: str, *arguments: object) -> float:
        return milliseconds(lambda: self.site.run(name, "--tenant", self.slug, *arguments))

    def get(self, address: str) -> Any:
        return self.api.get(address).raise_for_status().json()

    def first(self, address: str) -> Any:
        return self.get(address)["items"][0]

    def post(self, address: str, body: object = None) -> Any:
        return self.api.post(address, json=body).raise_for_status().json()

    def search(self, mode: str | None) -> None:
        self.post("/search", {"query": self.plant.fault()["description"], "mode": mode})

    def upload(self, address: str, path: Path) -> None:
        accepted = self.api.post(address, files={"file": (path.name, path.read_bytes())})
        self.ready(f"{address}/{accepted.raise_for_status().json()['id']}")

    def ready(self, address: str) -> None:
        if error := settled(self.api, address)["error"]:
            raise Failed(error)
