import socket
import threading
import time

import pytest
import uvicorn

from incidents.filing import file_fault
from incidents.forms import FaultForm
from tests.plant import FAULT
from traceflow.site.asgi import application


@pytest.fixture
def queued(actor):
    """A run that no worker has taken."""
    return file_fault(actor, FaultForm(FAULT)).latest_run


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
