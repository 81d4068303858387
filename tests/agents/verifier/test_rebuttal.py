import pytest

from agents.verifier import check_claim, rebuttal

TORQUE = "Tighten the nozzle to 40 Nm."
FEED = "A higher feed gives a faster cut."
KEPT = "The offsets are retained after a power cut."
NEVER = "Never mix it with thinner."
UNTESTED = "The hose was not tested because the rig was away."
MANUAL = [
    f"OIL_LOW_E7: Oil pressure low\n\nThe alarm is raised below 2 bar. {KEPT} {FEED}",
    f"The spray nozzle has worked loose. {TORQUE}",
    f"Use only water-based paint. {NEVER} {UNTESTED}",
]


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        ("Tighten the nozzle to 60 Nm.", TORQUE),
        ("A higher feed gives a slower cut.", FEED),
        ("The offsets are not retained when the power is cut.", KEPT),
        ("Thinner may be mixed with the paint.", NEVER),
        ("The hose was tested.", UNTESTED),
        ("Tighten the gearbox bolts to 60 Nm.", None),
        ("The nozzle is made of brass.", None),
    ],
)
def test_only_what_the_evidence_denies_is_rebutted(claim, sentence):
    assert rebuttal(claim, MANUAL) == sentence


def test_a_claim_too_long_to_check_is_not_rebutted_either(settings):
    settings.MAX_CLAIM_CHARS = 10
    assert rebuttal("The hose was tested.", MANUAL) is None


@pytest.mark.parametrize(
    "claim", ["The spray nozzle is tightened to 40 Nm.", "E7 is raised when it is below 2 bar."]
)
def test_a_loose_part_or_a_low_value_is_not_the_opposite_of_its_remedy_or_alarm(claim):
    assert "opposite" not in check_claim(claim, MANUAL).reasons[0]
