import pytest

from tests.knowledge.readers.reading import outline


@pytest.mark.parametrize(
    "source",
    [
        "WARNING: Hot oil.",
        "Warning! Hot oil.",
        "warning - Hot oil.",
        "WARNING Hot oil.",
        "⚠️ **WARNING** Hot oil.",
        "(Warning): Hot oil.",
        "WARNING\n\nHot oil.",
        "### WARNING\nHot oil.",
        "- Warning: Hot oil.",
    ],
)
def test_a_signal_word_opens_a_notice(source):
    assert outline("manual.md", source) == ["! WARNING: Hot oil."]


@pytest.mark.parametrize(
    "source", ["Warning lamps are red.", "WARNING LAMP", "WARNING 12: low oil", "Dangerous work."]
)
def test_the_same_words_may_name_things(source):
    assert outline("manual.md", source) == [source]


def test_a_notice_holds_the_list_it_introduces_but_not_the_steps_after_it():
    source = "DANGER: Before you start:\n\n- Lock out.\n- Bleed.\n\n1. Open the tank."
    assert outline("manual.md", source) == [
        "! DANGER: Before you start:\nLock out.\nBleed.",
        "1. Open the tank.",
    ]
