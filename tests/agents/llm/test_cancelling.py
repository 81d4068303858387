import pytest

from agents.llm import client
from agents.llm.gateway import Gateway
from agents.models import ModelCall
from evaluation import runs as evals
from evaluation.forms import RunForm
from incidents import runs
from incidents.models import Run
from tests.agents.llm.scripted import TRICKLE, Raw
from tests.evaluation.sets import HOT, import_cases
from tests.plant import diagnose
from traceflow.core.jobs import wait_for

pytestmark = pytest.mark.usefixtures("manual")
REAL_PAUSE = Gateway.pause


@pytest.fixture
def on_sending(monkeypatch, settings):
    settings.LLM_TIMEOUT_SECONDS = 5
    monkeypatch.setattr(client, "PULSE_SECONDS", 0.05)

    def arrange(act):
        def act_then_send(*arguments, send=client.send):
            act()
            return send(*arguments)

        monkeypatch.setattr(client, "send", act_then_send)

    return arrange


def test_a_call_that_hangs_is_abandoned_with_its_run_and_still_counted(model, actor, on_sending):
    model(TRICKLE)
    on_sending(lambda: runs.cancel(actor, Run.objects.get().pk))
    assert diagnose(actor).latest_run.status == "cancelled"
    call = ModelCall.objects.get()
    assert (call.outcome, call.estimated, call.cost > 0) == ("abandoned", True, True)


def test_so_is_one_of_a_cancelled_eval(model, actor, on_sending, tmp_path):
    model(TRICKLE)
    import_cases(actor, tmp_path, HOT)
    run = evals.start(actor, RunForm({"plain_modes": False}))
    on_sending(lambda: evals.cancel(run.pk))
    wait_for(run)
    assert (run.status, run.scored()) == ("cancelled", [])
    assert ModelCall.objects.get().outcome == "abandoned"


def test_the_pause_before_a_retry_ends_with_its_run(model, actor, monkeypatch):
    sat_out = []

    def cancel_then_pause(gateway, seconds):
        runs.cancel(actor, Run.objects.get().pk)
        REAL_PAUSE(gateway, seconds)
        sat_out.append(seconds)

    model(Raw(429, headers={"Retry-After": "20"}))
    monkeypatch.setattr(Gateway, "pause", cancel_then_pause)
    assert (diagnose(actor).latest_run.status, sat_out) == ("cancelled", [])
