import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from traceflow.core.redaction import redact

RANDOM = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"key sk-{RANDOM}.", "key [redacted]."),
        (f"tf_{RANDOM}", "[redacted]"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer [redacted]"),
        ("postgresql://plc:s3cret@db/x", "postgresql://plc:[redacted]@db/x"),
        ("DB_PASSWORD=tulip and more", "DB_PASSWORD=[redacted] and more"),
        ("The HMI password is 4711 now", "The HMI password is [redacted] now"),
        ('{"api_key": "two words"}', '{"api_key": "[redacted]"}'),
        (f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n-----END PRIVATE KEY-----", "[redacted]"),
    ],
)
def test_secrets_are_taken_out(text, kept):
    assert redact(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.",
        "Token: expired",
        "Replace the bearer plate of disk-brake-assembly-left-hand-side.",
        "See https://plant.example:8443/manual.",
        '{"text": "Enter the password:","quote": "x"}',
    ],
)
def test_ordinary_words_are_kept(text):
    assert redact(text) == text


@given(st.text(), st.text())
def test_a_known_secret_goes_wherever_it_stands(before, after):
    assert RANDOM not in redact(f"{before}{RANDOM}{after}", RANDOM)


def test_the_log_is_redacted_tracebacks_included(settings):
    settings.LLM_API_KEY = RANDOM
    error = ValueError(RANDOM)
    record = logging.makeLogRecord({"msg": RANDOM, "exc_info": (ValueError, error, None)})
    console = next(each for each in logging.root.handlers if each.name == "console")
    assert console.format(record).count("[redacted]") == 2
