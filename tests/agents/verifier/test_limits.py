from datetime import date

import pytest

from agents.evidence import Evidence, Source
from agents.fault import Fault
from agents.verifier import contradictions

FAULT = Fault(machine="PRESS-01", category="press", error_code="E-45", day=date(2026, 5, 4))
MANUAL = Evidence(
    source=Source.MANUAL,
    document="manual.md",
    codes=("E045",),
    text="The press warns at 75 °C and trips when the oil exceeds 85 °C. Clean the cooler.",
)


def disagrees(text, **fields):
    other = Evidence(**{"source": Source.MANUAL, "document": "bulletin.md", "text": text, **fields})
    found = contradictions(FAULT, MANUAL, [MANUAL, other])
    assert all(ours.quote in MANUAL.text and theirs.quote in text for ours, theirs in found)
    return bool(found)


@pytest.mark.parametrize(
    "text",
    [
        "E045 trips at 90 °C.",
        "E045 trips at 194 °F.",
        "The limit for E045 has been raised from 85 °C to 90 °C.",
        "The limit for E045 has been lowered from 85 to 80 °C.",
        "The E045 threshold is now 80C instead of 85C.",
        "The E045 limit, previously 85 °C, is now 90 °C.",
        "The E045 limit is 90 °C (was 85 °C).",
        "E045 gives its warning at 70 °C.",
        "This bulletin concerns E045.\nThe maximum oil temperature is 78 degrees Celsius.",
        "Code | Trip limit\nE045 | 90 °C",
    ],
)
def test_another_value_for_the_same_limit_is_found(text):
    assert disagrees(text)


@pytest.mark.parametrize(
    "text",
    [
        "E045 trips at 85 C.",
        "E045 trips at 185 °F.",
        "The limit for E045 has been raised from 80 °C to 85 °C.",
        "E045 gives a warning at 75 °C.",
        "E045 clears once the oil is below 60 °C.",
        "E045 is rare, as the oil normally stays below 55 °C.",
        "For E045, check that the cooling water is below 25 °C.",
        "E045 also trips when the motor exceeds 120 °C.",
        "E045 trips after 30 seconds.",
        "E046 trips at 90 °C.",
        "E045 is unchanged. E046 trips at 90 °C.",
        "The oven trips at 90 °C.",
    ],
)
def test_the_same_value_or_another_quantity_is_no_contradiction(text):
    assert not disagrees(text)


@pytest.mark.parametrize(
    "fields",
    [
        {"document": "manual.md"},
        {"categories": ("oven",)},
        {"source": Source.HISTORY},
        {"injected": True},
    ],
)
def test_only_another_document_on_this_kind_of_machine_can_contradict(fields):
    assert not disagrees("E045 trips at 90 °C.", **fields)
