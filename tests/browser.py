"""The browser that tests drive. `.ci/run` installs one, so CI never leaves those tests out."""

import shutil

import pytest
from playwright.sync_api import expect

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)

expect.set_options(timeout=60_000)


@pytest.fixture
def chromium():
    return CHROMIUM


def pytest_collection_modifyitems(config, items):
    if not CHROMIUM:
        config.hook.pytest_deselected(items=[it for it in items if "chromium" in it.fixturenames])
        items[:] = [it for it in items if "chromium" not in it.fixturenames]


def pytest_terminal_summary(terminalreporter):
    if not CHROMIUM:
        terminalreporter.line("The browser tests were left out: install Chromium.", yellow=True)
