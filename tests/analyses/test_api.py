import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from analyses.kinds import Kind
from analyses.models import Analysis
from tests.analyses.asking import analyse
from traceflow.core.jobs.broker import waiting_tasks

URL = "/api/v1/analyses"
LIMIT = "What is the rotor bearing temperature limit?"


def test_an_analysis_is_queued_then_cited_like_a_hypothesis(api, manual, work):
    client = api("engineer")
    accepted = client.post_json(URL, {"kind": "ask", "subject": LIMIT})
    address = f"{URL}/{accepted.json()['id']}"
    waiting = client.get(address).json()
    assert accepted.status_code == 202
    assert (waiting["status"], waiting["markdown"], waiting["findings"]) == ("queued", "", [])
    assert waiting_tasks("analysis").count() == 1  # Neither a fault nor a manual shares its queue.

    work()
    done = api("viewer").get(address).json()
    (finding,) = done["findings"]
    (cited,) = finding["supporting"]
    assert done["status"] == "ready"
    assert "90 °C" in finding["statement"]
    assert 0.5 < finding["confidence"] < 1
    assert (cited["document"], cited["page"], finding["contradicting"]) == ("manual.md", 1, [])
    assert cited["quote"] in cited["text"]
    assert "90 °C" in done["markdown"]


@pytest.mark.parametrize("kind", Kind.values)
def test_every_kind_finds_nothing_in_an_empty_plant(api, work, kind):
    client = api()
    key = client.post_json(URL, {"kind": kind, "subject": "the gearbox seal"}).json()["id"]
    work()
    done = client.get(f"{URL}/{key}").json()
    assert (done["status"], done["findings"]) == ("ready", [])
    assert done["markdown"]


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ({"kind": "horoscope"}, "kind", "ask"),
        ({"subject": " "}, "subject", "Give the question"),
        ({"subject": "why " * 300}, "subject", "1,000"),
        ({"kind": "citation_check", "subject": "x" * 30_001}, "subject", "30000"),
        ({"subject": "a\0"}, "subject", "Null"),
        ({"machine": "NOBODY-9"}, "machine", "No machine"),
        ({"system_category": "kiln"}, "system_category", "No kind"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "until", "before the start"),
        ({"incident_id": "00000000-0000-0000-0000-000000000001"}, "incident_id", "valid choice"),
    ],
)
def test_bad_input_is_refused_by_field_and_stores_nothing(api, body, field, words):
    reply = api().post_json(URL, {"kind": "ask", "subject": LIMIT} | body)
    (error,) = reply.json()["errors"]
    assert (reply.status_code, error["field"]) == (422, field)
    assert words in error["message"]
    assert not Analysis.objects.exists()


def test_a_viewer_reads_and_another_tenant_does_not(api, actor, other_tenant):
    analysis = analyse(actor, "ask", LIMIT)
    analyse(actor, "memo", "The hopper jams")
    listed = api("viewer").get(URL, {"kind": "ask"}).json()
    outsider = api(tenant=other_tenant)
    assert ([each["id"] for each in listed["items"]], listed["count"]) == ([str(analysis.pk)], 1)
    assert api("viewer").post_json(URL, {"kind": "ask", "subject": LIMIT}).status_code == 403
    assert outsider.get(f"{URL}/{analysis.pk}").status_code == 404
    assert outsider.get(URL).json()["count"] == 0


def test_the_rate_is_limited(api, settings):
    settings.MAX_ANALYSES_PER_HOUR = 1
    client = api()
    replies = [client.post_json(URL, {"kind": "ask", "subject": LIMIT}) for _ in range(2)]
    assert [each.status_code for each in replies] == [202, 429]
    assert Analysis.objects.count() == 1


def test_the_command_prints_the_result_and_reads_a_draft_from_its_input(manual, monkeypatch):
    def printed(*arguments):
        call_command("analyse", "--tenant", "north", *arguments, stdout=(out := StringIO()))
        return out.getvalue()

    monkeypatch.setattr("sys.stdin", StringIO("Tighten the hopper latch."))
    assert "90 °C" in printed("ask", LIMIT)
    (finding,) = json.loads(printed("--json", "citation_check", "-"))["findings"]
    assert finding["mark"] == "supported"
    with pytest.raises(CommandError, match="Give the question"):
        printed("ask")
