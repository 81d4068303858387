"""The stand-in gives the replies that the plugin gave inside the real OpenClaw."""

from hashlib import sha256

import pytest

from integrations.chat.references import short
from integrations.models import ChatGateway, Delivery, Topic
from tests.agents.llm.scripted import TRICKLE, Raw, Server
from tests.plant import diagnose
from traceflow.core import posting


@pytest.fixture
def openclaw(credential, settings):
    server = Server([Raw(body='{"delivered":true}')])
    settings.ALLOWED_OUTSIDE_HOSTS, settings.PUBLIC_URL = [server.host], "http://localhost"
    ChatGateway.objects.update(
        url=f"http://{server.host}", channel="telegram", conversation="-100", topics=Topic.values
    )
    yield server
    server.stop()


def test_a_notice_holds_the_status_and_a_link_and_nobodys_words(
    openclaw, flagged, credential, work
):
    work()
    [notice], [headers] = openclaw.requests, openclaw.headers
    assert notice["text"].splitlines() == [
        "TraceFlow: Unverified report waits for a review.",
        f"`/traceflow report {short(flagged.pk)}`",
        f"http://localhost{flagged.get_absolute_url()}runs/{flagged.latest_run_id}/",
    ]
    assert (notice["channel"], notice["to"]) == ("telegram", "-100")
    assert headers["Authorization"] == f"Bearer {sha256(credential.encode()).hexdigest()}"
    assert Delivery.objects.get().status == "delivered"


def test_a_gateway_with_no_address_is_sent_nothing(openclaw, actor):
    ChatGateway.objects.update(url="")
    diagnose(actor)
    assert not Delivery.objects.exists()


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (None, "could not be reached (ConnectError)"),
        (TRICKLE, "could not be reached (TimeoutError)"),
        (Raw(401, '{"error":"TRACEFLOW_CHAT_TOKEN is not this gateway\'s credential."}'), "401"),
        (Raw(502, '{"error":"Bad Request: chat not found"}'), "chat not found"),
        (Raw(200, "<title>OpenClaw Control</title>"), "not the reply of TraceFlow's plugin"),
    ],
)
def test_a_failure_is_the_deliverys_and_never_the_runs(
    openclaw, actor, manual, work, monkeypatch, reply, why
):
    openclaw.replies = [reply]
    if reply is None:
        openclaw.stop()
    if reply is TRICKLE:
        monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.5)
    run = diagnose(actor).latest_run
    work()
    delivery = Delivery.objects.get()
    assert (run.status, delivery.status, why in delivery.error) == ("completed", "waiting", True)


def test_an_admin_sends_a_test_and_is_told_what_is_missing(openclaw, member, work):
    gateway = ChatGateway.objects.get()
    page, fields = f"/admin/integrations/chatgateway/{gateway.pk}/change/", {"url": gateway.url}
    assert "Notices need this" in member().post(page, fields).text
    member().post(page, fields | {"channel": "slack", "conversation": "C1", "_test": ""})
    work()
    assert openclaw.requests[0]["text"] == "TraceFlow: Test.\nhttp://localhost/"
