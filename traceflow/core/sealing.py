"""Secrets that are stored in order to be used again, encrypted under the installation's key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from traceflow.core.errors import Explained


class Unsealable(Explained):
    pass


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _fernet().decrypt(sealed).decode()
    except InvalidToken:
        raise Unsealable("Its key was stored under another SECRET_KEY. Enter it again.") from None


def _fernet() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("sealing", "", algorithm="sha256").digest()))
