import pytest
from django.contrib.auth.hashers import Argon2PasswordHasher


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    """Still Argon2, without the tenth of a second that each hash is meant to cost."""
    monkeypatch.setattr(Argon2PasswordHasher, "memory_cost", 64)
