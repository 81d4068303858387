import pytest

LIMIT = "The alarm is raised above 90 °C."


@pytest.mark.parametrize(
    ("claim", "evidence", "supported"),
    [
        (LIMIT, [LIMIT], True),
        ("The alarm is raised above 80 °C.", [LIMIT], False),
        (LIMIT, [], False),
        (LIMIT, [f"Page\0 4 \ud800. {LIMIT}"], True),
    ],
    ids=["quoted", "changed value", "no evidence", "text from a damaged file"],
)
def test_a_claim_is_checked_against_the_evidence_sent(api, claim, evidence, supported):
    reply = api("viewer").post_json("/api/v1/verify", {"claim": claim, "evidence": evidence}).json()
    assert reply["supported"] is supported
    assert supported or reply["reasons"]


def test_an_empty_claim_is_refused(api):
    reply = api().post_json("/api/v1/verify", {"claim": "", "evidence": [LIMIT]})
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "claim")
