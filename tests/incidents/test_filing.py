import pytest

from incidents.models import Incident
from tests.plant import FAULT

INCIDENTS = "/api/v1/incidents"


def test_a_fault_is_accepted_at_once_and_reported_by_a_worker(api, manual, work):
    engineer = api("engineer")
    reply = engineer.post_json(INCIDENTS, FAULT)
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    address = f"{INCIDENTS}/{reply.json()['ticket_id']}"
    assert engineer.get(address).json()["status"] == "queued"
    work()
    incident = engineer.get(address).json()
    assert (incident["status"], incident["verifier_verdict"]) == ("completed", "pass")
    evidence = incident["hypotheses"][0]["supporting"][0]
    assert (evidence["document"], evidence["page"]) == ("manual.md", 1)
    assert evidence["quote"] in evidence["text"]
    headings = [line for line in incident["rca_markdown"].splitlines() if line.startswith("#")]
    assert headings == [
        "## Observations",
        "## Root Cause",
        "## Documentation Match",
        "## Action Items",
    ]
    assert engineer.get(f"{INCIDENTS}?q=gran+1&limit=1").json() == {"items": [incident], "count": 1}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"error_code": " ", "description": ""}, "description"),
        ({"description": "x" * 10_001}, "description"),
        ({"description": "a\0b"}, "description"),
        ({"error_code": "\ud800"}, "error_code"),
        ({"machine_id": "--"}, "machine_id"),
        ({"machine_id": None}, "machine_id"),
        ({"severity": "dire"}, "severity"),
    ],
)
def test_bad_input_names_its_field(api, changes, field):
    reply = api().post_json(INCIDENTS, FAULT | changes)
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, field)
    assert not Incident.objects.exists()


@pytest.mark.parametrize("body", ["{", "[]", "null", "", b"\xff", "[" * 100_000])
def test_a_malformed_body_is_refused_in_json(api, body):
    reply = api().post_json(INCIDENTS, body)
    assert reply.status_code in (400, 422)
    assert reply.json().keys() == {"message", "errors"}


def test_every_refusal_has_the_same_shape(api, client):
    replies = {
        401: client.get(INCIDENTS),
        403: api("viewer").post_json(INCIDENTS, FAULT),
        404: api().get(f"{INCIDENTS}/nothing"),
        405: api().put(INCIDENTS),
        413: api().post_json(INCIDENTS, FAULT | {"description": "x" * 3_000_000}),
    }
    for status, reply in replies.items():
        assert (reply.status_code, reply.json().keys()) == (status, {"message", "errors"})


def test_the_token_decides_the_tenant(api, other_tenant):
    assert api().post_json(INCIDENTS, FAULT | {"tenant_id": "north"}).status_code == 202
    assert api().post_json(INCIDENTS, FAULT | {"tenant_id": "south"}).status_code == 403
    assert api().get(f"{INCIDENTS}?tenant_id=south").status_code == 403


def test_an_idempotency_key_holds_within_its_tenant(api, other_tenant):
    def send(client, **changes):
        return client.post_json(INCIDENTS, FAULT | changes, headers={"Idempotency-Key": "k1"})

    ticket = send(api()).json()["ticket_id"]
    assert send(api()).json()["ticket_id"] == ticket
    assert send(api(), error_code="G-12").status_code == 409
    assert send(api(tenant=other_tenant)).json()["ticket_id"] != ticket
    assert Incident.objects.count() == 1


@pytest.mark.parametrize("category", [None, "grinulator", "GRANULATOR"])
def test_a_missing_or_new_category_gives_way_to_the_machines_own(api, category):
    api().post_json(INCIDENTS, FAULT)
    api().post_json(INCIDENTS, FAULT | {"machine_id": "gran 1", "system_category": category})
    assert {(each.machine.name, each.category.name) for each in Incident.objects.all()} == {
        ("GRAN-1", "granulator")
    }


def test_the_form_keeps_what_was_typed(member):
    page = member("engineer").post("/faults/new/", {"machine_id": "", "description": "Loud <bang>"})
    assert "This field is required" in page.text
    assert "Loud &lt;bang&gt;" in page.text


def test_a_resent_form_files_once_and_an_edited_one_files_again(member):
    form = FAULT | {"idempotency_key": "from the page"}
    engineer = member("engineer")
    assert engineer.post("/faults/new/", form).url == engineer.post("/faults/new/", form).url
    engineer.post("/faults/new/", form | {"error_code": "G-12"})
    assert Incident.objects.count() == 2
