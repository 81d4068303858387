from tests.plant import diagnose


def suggested(member, incident):
    return member("engineer").get(incident.get_absolute_url()).context["resolution_form"].initial


def test_a_verified_cause_is_suggested_and_a_fix_never_is(member, actor, manual):
    incident = diagnose(actor)
    cause = incident.latest_run.outcome.report.hypotheses[0].statement
    assert suggested(member, incident) == {"cause": cause}


def test_a_cause_that_failed_a_check_is_not_suggested(member, flagged):
    assert suggested(member, flagged) == {}


def test_closing_and_then_the_confirmed_cause_stand_above_the_report(member, actor, manual):
    engineer, address = member("engineer"), diagnose(actor).get_absolute_url()
    page = engineer.get(address).text
    assert page.index("Close this fault") < page.index("Root Cause")
    page = engineer.post(f"{address}resolution/", {"cause": "A lost fan blade."}, follow=True).text
    assert page.index("A lost fan blade.") < page.index("Root Cause")
