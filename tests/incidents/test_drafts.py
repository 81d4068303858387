import pytest
from playwright.sync_api import Error, expect

from incidents.filing import file_fault
from incidents.forms import FaultForm
from incidents.models import Incident, Occurrence
from tests.plant import FAULT

FORM = "/faults/new/?tenant=north&machine=GRAN-1"
SEEN = "Smells of\nhot grease"


def description(page):
    return page.get_by_label("What did you see?")


def send(page):
    page.get_by_role("button", name="Find the cause").click()


def test_a_fault_typed_offline_survives_a_reload_and_a_lost_answer(visit, server):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page = visit(FORM)
    page.context.set_offline(True)
    description(page).fill(SEEN)
    send(page)
    expect(page.get_by_role("alert")).to_contain_text("kept on this device")
    with pytest.raises(Error, match="DISCONNECTED"):
        page.reload()
    page.close()

    page.context.set_offline(False)
    page = page.context.new_page()
    page.goto(server + FORM)
    expect(description(page)).to_have_value(SEEN)
    page.route("**/faults/new/*", lose_the_answer, times=1)
    send(page)
    expect(page.get_by_role("alert")).to_be_visible()
    assert Incident.objects.get().description == SEEN

    page.reload()
    send(page)
    page.wait_for_url(server + Incident.objects.get().get_absolute_url())
    assert Occurrence.objects.count() == 1
    assert page.evaluate("localStorage.length") == 0


def test_a_draft_is_for_one_machine_and_tenant_and_goes_at_logout(
    visit, server, member, other_tenant
):
    other_tenant.admit(member().user, "engineer")
    page = visit(FORM)
    description(page).fill(SEEN)
    for address, draft in [
        (FORM.replace("GRAN-1", "GRAN-2"), ""),
        (FORM.replace("north", "south"), ""),
        ("/faults/new/?tenant=north", SEEN),
    ]:
        page.goto(server + address)
        assert description(page).input_value() == draft
    page.locator(".menu summary").click()
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("**/login/")
    assert page.evaluate("localStorage.length") == 0


def test_typing_a_code_shows_its_meaning_and_a_refusal_keeps_the_form(visit, actor, manual):
    file_fault(actor, FaultForm(FAULT))
    page = visit(FORM)
    code = page.get_by_label("Error code")
    code.press_sequentially("g12")
    expect(page.locator("#preview")).to_contain_text("loose hopper latch")
    code.fill("")
    send(page)
    expect(page.get_by_text("Give an error code, a description, or both.")).to_be_visible()
