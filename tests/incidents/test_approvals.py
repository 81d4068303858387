import pytest
from django.db.models.functions import Now

from agents import tools
from agents.case import Case
from agents.journal import MemoryJournal
from agents.models import MaintenanceSystem
from agents.tools import work_orders
from incidents.models import Approval, Run
from tests.plant import diagnose
from traceflow.audit.models import AuditEntry
from traceflow.core.jobs import submit
from traceflow.core.jobs.sweeper import sweep


@pytest.fixture
def system(tenant, maintenance_server, settings, monkeypatch):
    monkeypatch.setattr(work_orders, "PAUSES", (0, 0, 0))
    settings.ALLOWED_OUTSIDE_HOSTS = [maintenance_server.host]
    MaintenanceSystem.objects.create(url=maintenance_server.url, key="a token")
    maintenance_server.received.clear()
    return maintenance_server


@pytest.fixture
def paused(actor, manual, system):
    return diagnose(actor)


@pytest.fixture
def decide(api, paused, work):
    def send(decision):
        reply = api("reviewer").post(f"/api/v1/approvals/{Approval.objects.last().pk}/{decision}")
        work()
        paused.latest_run.refresh_from_db()
        return reply

    return send


def test_with_no_system_set_no_run_pauses(actor, manual):
    assert diagnose(actor).latest_run.status == "completed"


def test_the_report_is_readable_while_the_exact_call_waits(api, paused, system, work):
    work()
    incident = api("viewer").get(f"/api/v1/incidents/{paused.pk}").json()
    assert (incident["status"], system.received) == ("needs_approval", [])
    [approval] = incident["approvals"]
    assert approval["arguments"]["likely_cause"] == incident["hypotheses"][0]["statement"]
    assert approval["arguments"]["instructions"][0].startswith("DANGER")
    assert api("engineer").post(f"/api/v1/approvals/{approval['id']}/approve").status_code == 403


def test_an_approval_is_good_for_one_call(api, paused, system, decide, work):
    assert decide("approve").status_code == 200
    assert decide("approve").status_code == 409
    submit(paused.latest_run)
    api().post_json(f"/api/v1/incidents/{paused.pk}/runs", {})
    work()
    [(headers, order)] = system.received
    assert (headers["Authorization"], order["ticket_id"]) == ("Bearer a token", str(paused.pk))
    assert set(Run.objects.values_list("status", flat=True)) == {"completed"}
    assert AuditEntry.objects.filter(act="approval").count() == 1


def test_a_rejection_sends_nothing_and_keeps_the_report(paused, system, decide):
    decide("reject")
    assert (paused.latest_run.status, system.received) == ("completed", [])


def test_an_expired_request_cannot_be_approved_and_lets_the_run_end(paused, system, decide):
    Approval.objects.update(expires_at=Now())
    Run.objects.update(lease_until=Now())
    sweep(Run.queue)
    assert decide("approve").status_code == 409
    assert (paused.latest_run.status, system.received) == ("completed", [])


def test_an_approval_does_not_carry_over_to_another_address(paused, system, decide):
    MaintenanceSystem.objects.update(url=f"{system.url}/other")
    decide("approve")
    assert (paused.latest_run.status, system.received) == ("needs_approval", [])


def test_a_host_that_the_operator_no_longer_allows_is_not_called(paused, system, decide, settings):
    settings.ALLOWED_OUTSIDE_HOSTS = []
    decide("approve")
    assert (paused.latest_run.status, system.received) == ("error", [])


def test_a_retry_carries_the_same_key(paused, system, decide):
    system.statuses = [503]
    decide("approve")
    first, second = (headers["Idempotency-Key"] for headers, _ in system.received)
    assert (paused.latest_run.status, first) == ("completed", second)


def test_a_redirect_is_not_followed_and_the_report_is_kept(paused, system, decide):
    system.statuses = [307]
    decide("approve")
    run = paused.latest_run
    assert (run.error, len(system.received)) == ("The maintenance system answered HTTP 307.", 1)
    assert run.outcome.report.hypotheses


def test_an_engine_cannot_ask_for_a_write(paused):
    case = Case(paused.as_fault(), MemoryJournal())
    with pytest.raises(tools.Denied):
        tools.call(case, "create_work_order", **Approval.objects.get().arguments)
