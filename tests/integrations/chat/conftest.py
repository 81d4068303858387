import re

import pytest
from django.test import Client

from integrations.models import ChatGateway


@pytest.fixture
def credential(tenant):
    gateway = ChatGateway(topics=[])
    credential = gateway.draw_credential()
    gateway.save()
    return credential


@pytest.fixture
def say(credential):
    """Posts a command as the plugin does, and gives the reply's text, or else its status."""

    def send(text, sender="111", channel="telegram", credential=credential):
        body = {"channel": channel, "account": "default", "sender": sender, "text": text}
        gateway = Client(headers={"Authorization": f"Bearer {credential}"})
        reply = gateway.post("/api/v1/chat", body, content_type="application/json")
        return reply.json().get("text", reply.status_code)

    return send


def link_command(browser):
    return re.search(r"/traceflow (link [\w-]+)", browser.post("/chat/").text)[1]


@pytest.fixture
def chat(say, member):
    """chat("viewer") speaks from an identity that a member with that role has linked."""

    def link(role):
        say(link_command(member(role)), role)
        return lambda text: say(text, role)

    return link
