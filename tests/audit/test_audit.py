import pytest
from django.db import ProgrammingError, transaction

from traceflow.accounts.models import User
from traceflow.audit.models import Act, AuditEntry, record
from traceflow.core.tenancy import tenant_scope

LOG = "/admin/audit/auditentry/"


def log():
    return [(entry.who, entry.act) for entry in AuditEntry.objects.order_by("pk")]


@pytest.mark.parametrize("tamper", [lambda rows: rows.update(who="x"), lambda rows: rows.delete()])
def test_the_application_cannot_alter_the_log(tenant, tamper):
    record("fitter", Act.UPLOAD, "manual.md")
    with pytest.raises(ProgrammingError, match="permission denied"), transaction.atomic():
        tamper(AuditEntry.objects.all())
    assert log() == [("fitter", "upload")]


def test_the_log_goes_only_with_its_tenant(other_tenant):
    with tenant_scope(other_tenant.pk):
        record("fitter", Act.UPLOAD, "manual.md")
        other_tenant.delete()
        assert log() == []


def test_logins_and_failures_are_recorded(tenant, client):
    tenant.admit(User.objects.create_user("fitter", password="a long passphrase"), "viewer")
    for password in ("wrong", "a long passphrase"):
        client.post("/login/", {"username": "fitter", "password": password})
    assert log() == [("fitter", "failed_login"), ("fitter", "login")]


def test_an_admins_change_is_recorded(member):
    membership = member("viewer").user.memberships.get()
    member().post(f"/admin/accounts/membership/{membership.pk}/change/", {"role": "reviewer"})
    entry = AuditEntry.objects.get(act=Act.ADMIN_CHANGE)
    assert entry.who == "north-admin"
    assert "north-viewer, reviewer" in entry.what


def test_a_filtered_export_keeps_formulas_as_text_and_is_itself_recorded(member):
    record("fitter", Act.UPLOAD, "=SUM(A1).csv")
    everything = {"action": "export", "select_across": 1, "_selected_action": 0, "index": 0}
    reply = member().post(f"{LOG}?act__exact=upload", everything)
    _, row = b"".join(reply).decode("utf-8-sig").splitlines()
    assert row.endswith(",fitter,upload,'=SUM(A1).csv")
    assert log()[-1] == ("north-admin", "export")
