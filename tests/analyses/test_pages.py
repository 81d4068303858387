import re

from analyses.models import Analysis
from tests import plant
from tests.analyses.asking import analyse

LIMIT = "What is the rotor bearing temperature limit?"


def test_a_question_shows_progress_then_an_answer_that_opens_its_source(member, manual, work):
    browser = member("engineer")
    assert "Ask your first question" in browser.get("/analyses/").text
    address = browser.post("/analyses/new/", {"kind": "ask", "subject": LIMIT}).url
    assert "<progress" in browser.get(address).text
    work()
    page = member("viewer").get(address).text
    assert "hx-trigger" not in page
    assert "90 °C" in page
    assert f"/library/{manual.pk}/" in page
    assert "?quote=The%20alarm%20is%20raised" in page
    assert LIMIT in browser.get("/analyses/", {"q": "ROTOR"}).text
    manual.delete()
    assert "manual.md has been deleted" in browser.get(address).text


def test_a_result_says_how_its_sources_were_narrowed(member, actor):
    analysis = analyse(actor, "ask", LIMIT, type="bulletin", since="2026-01-01")
    page = member().get(analysis.get_absolute_url()).text
    assert "narrowed (type of document: bulletin; from: 2026-01-01)" in page


def test_a_refused_form_keeps_what_was_typed(member):
    reply = member().post("/analyses/new/", {"kind": "ask", "subject": LIMIT, "machine": "X-9"})
    assert reply.status_code == 422
    assert LIMIT in reply.text
    assert "No machine has that name." in reply.text


def test_a_viewer_is_offered_no_form_and_may_send_none(member):
    viewer = member("viewer")
    assert "/analyses/new/" not in viewer.get("/analyses/").text
    assert viewer.post("/analyses/new/", {"kind": "ask", "subject": LIMIT}).status_code == 403


def test_a_report_takes_a_follow_up(member, actor, manual):
    incident, browser = plant.diagnose(actor), member("engineer")
    page = browser.get(incident.get_absolute_url()).text
    (field,) = re.findall(r'<label for="([\w-]+)">Ask a follow-up', page)
    assert page.count(f'id="{field}"') == 1
    browser.post("/analyses/new/", {"kind": "memo", "incident_id": incident.pk})
    assert Analysis.objects.get().incident == incident


def test_what_people_type_stays_text(member, actor):
    analysis = analyse(actor, "citation_check", "<script>alert(1)</script> is [a](http://b.c).")
    assert "<script>alert" not in member().get(analysis.get_absolute_url()).text


def test_the_loser_of_two_edits_keeps_their_text(member, actor, manual):
    memo, browser = analyse(actor, "memo", "G-11 bearing hot"), member()
    address = f"{memo.get_absolute_url()}edit/"
    assert "# Findings" in browser.get(address).text
    assert browser.post(address, {"draft": "The first edit."}).status_code == 302
    late = browser.post(address, {"draft": "The second edit."})
    assert late.status_code == 409
    assert "The second edit." in late.text
    assert "Later text" in browser.get(memo.get_absolute_url()).text
    assert browser.get("/analyses/").context["page"].paginator.count == 1


def test_a_quoted_row_is_shown_with_its_columns(member, actor, manual):
    analysis = analyse(actor, "ask", "What causes D-41?")
    page = member("viewer").get(analysis.get_absolute_url()).text
    assert "D-41 — Cause: A supply fuse has blown." in page
    assert "Remedy:</span> Replace the fuse." in page
