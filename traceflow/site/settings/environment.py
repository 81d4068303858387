"""Where settings come from, and where this installation keeps its state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()
env.read_env(Path(".env"))

IS_ROOT = os.geteuid() == 0
# PostgreSQL will not run as root, and the user it runs as instead cannot enter /root.
_DEFAULT_HOME = "/var/lib/traceflow" if IS_ROOT else platformdirs.user_data_dir("traceflow")
HOME = Path(env.str("TRACEFLOW_HOME", "") or _DEFAULT_HOME).expanduser().resolve()

_PACKAGE = Path(__file__).resolve().parents[2]
# Templates, static files and fixtures lie beside the package in a checkout, inside it in a wheel.
ASSETS = _PACKAGE.parent if (_PACKAGE.parent / "manage.py").exists() else _PACKAGE


def installation_secret() -> str:
    path = HOME / "secret_key"
    try:
        if not path.exists():
            HOME.mkdir(mode=0o711 if IS_ROOT else 0o700, parents=True, exist_ok=True)
            # Linked into place whole, so that processes starting together agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=HOME) as draft, suppress(FileExistsError):
                print(secrets.token_urlsafe(48), file=draft, flush=True)
                path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {HOME} cannot be used ({error.strerror}): "
            "set TRACEFLOW_HOME to a folder that you can write to."
        ) from error
