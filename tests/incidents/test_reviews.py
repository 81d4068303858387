from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection

from tests.plant import diagnose


def review(client, incident, decision="approve", **more):
    body = {"decision": decision, "reason": "Checked.", "run_id": str(incident.latest_run_id)}
    return client.post_json(f"/api/v1/incidents/{incident.pk}/review", body | more)


def test_the_queue_shows_the_failed_claim_beside_both_sources(member, flagged):
    page = member("reviewer").get("/reviews/").text
    assert "give different limits" in page
    assert "limit of 90 °C.</mark>" in page
    assert "limit of 80 °C.</mark>" in page


def test_a_decision_is_recorded_and_empties_the_queue(api, member, flagged):
    assert review(api("engineer"), flagged).status_code == 403
    incident = review(api("reviewer"), flagged, "reject").json()
    assert (incident["status"], incident["review"]["decision"]) == ("verification_failed", "reject")
    assert "Nothing is waiting" in member().get("/reviews/").text


def test_a_replaced_run_cannot_be_reviewed(api, flagged, work):
    api().post(f"/api/v1/incidents/{flagged.pk}/runs", content_type="application/json")
    work()
    assert review(api(), flagged).status_code == 409


def test_a_verified_report_needs_no_review(api, actor, manual):
    assert review(api(), diagnose(actor)).status_code == 409


def test_of_two_reviewers_at_once_one_wins_and_the_other_is_told(committed, api, flagged):
    together = Barrier(2)

    def decide(client, decision):
        together.wait()
        try:
            return review(client, flagged, decision)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        replies = pool.map(decide, [api("reviewer"), api("admin")], ["approve", "reject"])
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    assert (won.status_code, lost.status_code) == (200, 409)
    assert won.json()["review"]["reviewer"] in lost.json()["message"]


def test_a_reviewer_can_amend_a_claim_and_the_original_is_kept(api, flagged):
    limit = "The alarm is raised when the rotor bearing exceeds the limit of 90 °C."
    incident = review(
        api(), flagged, amended_claim=limit, amendment="The limit is now 80 °C."
    ).json()
    assert f"~~{limit}~~ [1] **Reviewer:** The limit is now 80 °C." in incident["rca_markdown"]


def test_a_safety_notice_cannot_be_struck(api, flagged):
    notice = "DANGER: The rotor coasts for two minutes. Lock out and wait until it stands still."
    assert review(api(), flagged, amended_claim=notice).status_code == 422
