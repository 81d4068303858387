import pytest

from tests.agents.llm.scripted import TRICKLE, Raw
from tests.integrations.chat.conftest import link_command


def test_it_passes_on_who_spoke_and_what_was_answered(openclaw, member, client):
    openclaw.traceflow.replies = [{"text": "As TraceFlow put it."}]
    assert openclaw.command(link_command(member("viewer"))) == "As TraceFlow put it."
    [body], [headers] = openclaw.traceflow.requests, openclaw.traceflow.headers
    login = {"Authorization": headers["Authorization"]}
    reply = client.post("/api/v1/chat", body, content_type="application/json", headers=login)
    assert "now acts as north-viewer" in reply.json()["text"]


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (Raw(401), "refused this gateway's credential"),
        (Raw(503), "did not answer"),
        (Raw(307, headers={"Location": "/elsewhere"}), "did not answer"),
        (Raw(body="<html>"), "did not answer"),
        (Raw(body='{"text": 7}'), "did not answer"),
        (TRICKLE, "did not answer"),
    ],
)
def test_a_failure_is_named_and_the_command_is_not_repeated(openclaw, reply, says):
    openclaw.traceflow.replies = [reply]
    assert says in openclaw.command("file GRAN-1; G-11", impatient=reply is TRICKLE)
    assert len(openclaw.traceflow.requests) <= 1


def test_any_other_message_is_kept_from_a_model(openclaw):
    for content in ("press 4 is down", "/new", "/traceflowing", "see /traceflow status"):
        assert "I take only commands" in openclaw.command("", content=content)
    openclaw.traceflow.replies = [{"text": "Answered."}]
    assert openclaw.command("status", content="/traceflow@plant_bot status") == "Answered."


def test_an_outage_is_named(openclaw):
    openclaw.traceflow.stop()
    assert "did not answer" in openclaw.command("status")
