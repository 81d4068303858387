"""One tenant's ways in: its pages, its API and its commands."""

from pathlib import Path
from typing import Any

from evaluation.benchmarks.browser import Browser
from evaluation.benchmarks.figures import milliseconds
from evaluation.benchmarks.installation import Failed, Installation, settled
from evaluation.benchmarks.plant import Plant

ENTRIES = 30  # In the small manual.
REPEATS = 9

Timing = tuple[str, str, float]  # Section, name and milliseconds.


class Visit:
    """One tenant, from empty to in daily use."""

    def __init__(self, site: Installation, slug: str, scale: int) -> None:
        self.site, self.slug, self.scale = site, slug, scale
        self.api = site.api(slug)
        self.browser = Browser(site, slug)
        # One for each way in, since a file that is already there is not read again.
        self.plants = [Plant(f"{slug}-{way}", ENTRIES * scale) for way in range(3)]
        self.plant = self.plants[0]
        self.ids: dict[str, str] = {}  # Of what it has made, for the addresses that need one.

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
