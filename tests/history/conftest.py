import pytest

from knowledge.models import Category, Machine


@pytest.fixture
def press(tenant):
    return Machine.objects.create(name="PRESS-1", category=Category.objects.register("presses"))
