"""Two roles on one database: `default` serves under row-level security, `owner` migrates."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from traceflow.site.settings.environment import HOME, env

EMBEDDED_DATABASE = None if env.str("DATABASE_URL", "") else HOME / "postgres"


def _outside(setting: str) -> dict[str, Any]:
    if not env.str(setting).startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(f"Set {setting} as postgresql://user:password@host/database.")
    return dict(env.db_url(setting))


def _completed(connection: dict[str, Any], pool_size: int = 0) -> dict[str, Any]:
    options = {"connect_timeout": 5, **connection.get("OPTIONS", {})}
    if pool_size:
        options["pool"] = {"min_size": 2, "max_size": pool_size, "timeout": 10}
    return connection | {
        "ENGINE": "traceflow.core.backend",
        "OPTIONS": options,
        "CONN_MAX_AGE": 0 if pool_size else None,
        "CONN_HEALTH_CHECKS": not pool_size,
    }


if EMBEDDED_DATABASE:
    _socket = {"HOST": str(EMBEDDED_DATABASE / "run"), "PORT": 5432, "NAME": "traceflow"}
    _roles = {"default": _socket | {"USER": "traceflow"}, "owner": _socket | {"USER": "postgres"}}
else:
    _roles = {"default": _outside("DATABASE_URL")}
    if env.str("DATABASE_ADMIN_URL", ""):
        _roles["owner"] = _outside("DATABASE_ADMIN_URL")

# Only the servers set a pool size: workers fork, and would share a pool's sockets.
_pool_sizes = {"default": env.int("TRACEFLOW_POOL_SIZE", 0)}
DATABASES = {alias: _completed(role, _pool_sizes.get(alias, 0)) for alias, role in _roles.items()}
