"""Where settings come from, and where this installation keeps its state."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured


class Environment(environ.FileAwareEnv):  # type: ignore[misc]
    """NAME_FILE names a file that holds the value of NAME, as containers pass secrets."""

    def get_value(
        self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, **options: Any
    ) -> Any:
        try:
            text = self.ENVIRON.get(var, "").strip()
            # Not the base's reading, which takes a password that starts with $ for a reference.
            return self.parse_value(text, cast) if text or default is self.NOTSET else default
        except OSError as error:
            raise ImproperlyConfigured(f"{var}_FILE cannot be read ({error.strerror}).") from None
        except ValueError:
            raise ImproperlyConfigured(f"Set {var} to a number, such as {default}.") from None


env = Environment()
env.read_env(Path(".env"))

IS_ROOT = os.geteuid() == 0
# PostgreSQL will not run as root, and the user it runs as instead cannot enter /root.
_DEFAULT_HOME = "/var/lib/traceflow" if IS_ROOT else platformdirs.user_data_dir("traceflow")
HOME = Path(env.str("TRACEFLOW_HOME", "") or _DEFAULT_HOME).expanduser().resolve()
KEY_FILE = HOME / "secret_key"

_PACKAGE = Path(__file__).resolve().parents[2]
# Templates, static files and fixtures lie beside the package in a checkout, inside it in a wheel.
ASSETS = _PACKAGE.parent if (_PACKAGE.parent / "manage.py").exists() else _PACKAGE


def installation_secret() -> str:
    """SECRET_KEY, or else the key in the data folder. Either way the folder exists afterwards."""
    try:
        HOME.mkdir(mode=0o711 if IS_ROOT else 0o700, parents=True, exist_ok=True)
        if key := env.str("SECRET_KEY", ""):
            return str(key)
        if not KEY_FILE.exists():
            # Linked into place whole, so that processes starting together agree on one key.
            with _drafted(secrets.token_urlsafe(48)) as draft, suppress(FileExistsError):
                KEY_FILE.hardlink_to(draft)
        return KEY_FILE.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {HOME} cannot be used ({error.strerror}): "
            "set TRACEFLOW_HOME to a folder that you can write to."
        ) from error


def replace_installation_secret(key: str) -> None:
    with _drafted(key) as draft:
        draft.replace(KEY_FILE)


@contextmanager
def _drafted(key: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=HOME) as folder:
        draft = Path(folder, KEY_FILE.name)
        draft.touch(mode=0o600)
        with draft.open("w") as file:
            print(key, file=file, flush=True)
            os.fsync(file.fileno())
        yield draft
