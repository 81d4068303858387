from django.core.files.base import ContentFile

from incidents.filing import file_fault
from incidents.forms import FaultForm
from incidents.templatetags.first_steps import SETTLED_FAULTS
from knowledge import history
from knowledge.library.uploads import add_document
from tests.plant import FAULT, MANUAL


def file(actor, number=0):
    file_fault(actor, FaultForm(FAULT | {"machine_id": f"GRAN-{number}"}))


def test_steps_are_ticked_as_they_are_done_and_then_go(actor, member, work):
    admin = member()
    assert "0 of 3 done" in admin.get("/").text
    add_document(actor, ContentFile(MANUAL.encode(), "manual.md"), category="granulator")
    assert "Being read" in admin.get("/").text
    work()
    assert "1 of 3 done" in admin.get("/").text
    file(actor)
    assert "2 of 3 done" in admin.get("/").text
    history.add_work_orders([history.WorkOrder("GRAN-1", None, "Belt slips", "", "")])
    assert "First steps" not in admin.get("/").text


def test_steps_fit_the_role(member):
    engineer, viewer = (member(role).get("/").text for role in ("engineer", "viewer"))
    assert ("/library/add/" in engineer, "/history/imports/" in engineer) == (True, False)
    assert "Ask an admin" in engineer
    assert "/library/add/" not in viewer
    assert "Ask an engineer" in viewer


def test_a_plant_in_use_is_not_nagged(actor, member):
    file(actor)
    assert "First steps" not in member("viewer").get("/").text
    assert '<details class="card">' in member().get("/").text
    for number in range(1, SETTLED_FAULTS):
        file(actor, number)
    assert "First steps" not in member().get("/").text
