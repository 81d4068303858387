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
    "form",
    [
        "- name: DB_PASSWORD\n  value: %s",
        '+    - name: API_TOKEN\n+      value: "%s"',
        "<password>%s</password>",
        "ALTER USER app WITH PASSWORD '%s';",
        "curl -s -u bob:%s https://mes.example",
        "+  secret: %s",
        "password: %s # live",
        'apiKey := "%s"',
        "'password' => '%s',",
        'password    = "%s"',
        'source.setPassword("%s");',
        r'"body":"{\"password\":\"%s\"}"',
        "redis://:%s@cache",
    ],
)
def test_a_secret_goes_however_a_program_writes_it(form):
    assert redact(form % "tulipfield") == form % "[redacted]"


@pytest.mark.parametrize("form", ["db.password=%s", "postgres://app:%s@db/x"])
@pytest.mark.parametrize("secret", ["tul;ip", "tul@ip", "tul/ip"])
def test_punctuation_does_not_end_a_secret(form, secret):
    assert redact(form % secret) == form % "[redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "cancel_token = start_plotter(axis)",
        "first_pass=98.5 scrap=2",
        "Password: 4 to 8 digits",
        "https://plant.example:8443/people/@ana",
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
