import socket
import threading
import time

import pytest
import uvicorn
from django.db import connections
from playwright.sync_api import sync_playwright

from traceflow.site.asgi import application


@pytest.fixture
def server(committed):
    """The address of the product under uvicorn, in this process."""
    config = uvicorn.Config(
        application, lifespan="off", log_config=None, timeout_graceful_shutdown=1
    )
    running = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=running.run, args=[[listening]])
        thread.start()
        while thread.is_alive() and not running.started:
            time.sleep(0.01)
        yield f"http://127.0.0.1:{listening.getsockname()[1]}"
        running.should_exit = True
        thread.join()


@pytest.fixture
def visit(server, member, monkeypatch, chromium):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps a loop in this thread.
    cookie = {"name": "sessionid", "value": member().cookies["sessionid"].value, "url": server}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_page(path, **options):
            context = browser.new_context(**options)
            context.add_cookies([cookie])
            page = context.new_page()
            page.goto(server + path)
            return page

        yield open_page
        browser.close()
        connections.close_all()  # Those that Django opened for Playwright's loop.
