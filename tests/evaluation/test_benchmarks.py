import shutil

import lxml.html
import pytest

from evaluation.benchmarks.figures import Figure, plots, table
from evaluation.benchmarks.installation import Installation
from evaluation.benchmarks.plant import Plant
from tests.plant import diagnose, upload


def test_a_throwaway_installation_inherits_nothing_that_names_a_real_one(monkeypatch):
    real = ["DATABASE_URL", "DATABASE_URL_FILE", "S3_BUCKET", "LLM_MODEL", "SECRET_KEY", "PGHOST"]
    for name in [*real, "HF_HOME"]:
        monkeypatch.setenv(name, "real")
    site = Installation()
    shutil.rmtree(site.home)
    assert [name for name, value in site.environment.items() if value == "real"] == ["HF_HOME"]
    assert site.environment["TRACEFLOW_HOME"] == str(site.home)


@pytest.mark.parametrize(
    ("target", "missed"),
    [({}, False), ({"at_most": 4}, False), ({"at_most": 0}, True), ({"at_least": 2}, True)],
)
def test_a_target_is_missed_if_either_size_misses_it(target, missed):
    figures = [Figure("Pages", "/?q=<b>", "ms", [1, 4], **target)]
    page = lxml.html.fromstring(plots("Title", "", figures))
    for text in (table(figures), page.text_content()):
        assert ("MISSED" in text) == missed
        assert all(part in text for part in ("/?q=<b>", "4 ms", "×4.0"))
    assert page.xpath("//span/@style") == ["width: 25.0%", "width: 100.0%"]


def test_the_invented_faults_get_reports_so_that_whole_runs_are_timed(actor):
    plant = Plant("seed", entries=10)
    upload(actor, plant.manual(), category="")
    assert {diagnose(actor, **plant.fault()).latest_run.status for _ in range(4)} == {"completed"}
