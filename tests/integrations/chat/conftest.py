import json
import re
from pathlib import Path
from subprocess import PIPE, Popen

import playwright
import pytest
from django.test import Client

from integrations.models import ChatGateway
from tests.agents.llm.scripted import Server

NODE = Path(playwright.__file__).with_name("driver") / "node"  # So that none need be installed.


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


class OpenClaw:
    """The plugin in a stand-in for its host. What it asks of TraceFlow goes to `traceflow`."""

    def __init__(self, process, traceflow):
        self.process, self.traceflow = process, traceflow
        self.host = f"127.0.0.1:{self.next_message()['port']}"

    def next_message(self):
        return json.loads(self.process.stdout.readline())

    def command(self, args, **more):
        context = {"channel": "telegram", "accountId": "default", "senderId": "111", "args": args}
        context["content"] = f"/traceflow {args}"
        print(json.dumps(context | more), file=self.process.stdin, flush=True)
        return self.next_message()["text"]


@pytest.fixture
def openclaw(credential):
    traceflow = Server([])
    command = [NODE, Path(__file__).with_name("openclaw.mjs"), traceflow.url, credential]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        yield OpenClaw(process, traceflow)
    traceflow.stop()
