import pytest

from incidents.filing import file_fault
from incidents.forms import FaultForm
from tests.plant import FAULT


@pytest.fixture
def queued(actor):
    """A run that no worker has taken."""
    return file_fault(actor, FaultForm(FAULT)).latest_run
