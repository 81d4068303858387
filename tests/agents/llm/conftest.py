import pytest

from agents.llm.gateway import Gateway
from tests.agents.llm.scripted import Server


@pytest.fixture
def serve(settings):
    """serve(*replies) starts a scripted server on a host that the operator allows."""
    servers = []

    def start(*replies):
        servers.append(Server(replies))
        settings.ALLOWED_OUTSIDE_HOSTS = [server.host for server in servers]
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def model(serve, tenant):
    """model(*replies) is the same, made the tenant's provider."""

    def start(*replies, **fields):
        server = serve(*replies)
        server.provider = server.register(**fields)
        return server

    return start


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses before retries, which are noted instead of taken."""
    noted = []
    monkeypatch.setattr(Gateway, "pause", lambda gateway, seconds: noted.append(seconds))
    return noted
