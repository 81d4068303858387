from dataclasses import replace

from django.db import connection

from agents import tools
from tests.agents.llm.scripted import ENOUGH, RIGHT, Diagnosed, calls


def test_a_slow_tool_is_stopped_and_the_run_goes_on(
    committed, manual, model, settings, monkeypatch
):
    search = tools.TOOLS["search_manuals"]

    def slow_when_asked(fault, lookup):
        if lookup.query == "slow":
            connection.cursor().execute("SELECT pg_sleep(60)")
        return search.run(fault, lookup)

    def ask_for_it(request):
        settings.MAX_TOOL_SECONDS = 0.1
        return calls(("search_manuals", {"query": "slow"}))

    monkeypatch.setitem(tools.TOOLS, search.name, replace(search, run=slow_when_asked))
    server = model(ask_for_it, ENOUGH, RIGHT)
    assert Diagnosed().status == "completed"
    assert "MAX_TOOL_SECONDS" in server.requests[1]["messages"][-1]["content"]
    assert Diagnosed(description="slow").status == "call_budget_exceeded"
