"""PostgreSQL, told the active tenant before any statement that could read another's rows."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError
from psycopg.pq import TransactionStatus

from traceflow.core.tenancy import active_tenant


class DatabaseWrapper(base.DatabaseWrapper):
    # What the server's setting holds. A pooled connection may have served another tenant, and
    # a rollback reverts the setting, so after either it is unknown and is sent again.
    announced_tenant: str | None = None

    def create_cursor(self, name: str | None = None) -> Any:
        tenant = str(active_tenant.get() or "")
        if tenant != self.announced_tenant and not self._is_aborted():
            self.connection.execute("SELECT set_config('traceflow.tenant', %s, false)", [tenant])
            self.announced_tenant = tenant
        return super().create_cursor(name)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check would wait seconds for each connection that a restart had cut."""
        connection = super().get_new_connection(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(connection)
            except OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                return super().get_new_connection(conn_params)
        return connection

    def connect(self) -> None:
        self.announced_tenant = None
        super().connect()

    def commit(self) -> None:
        if self.connection and self._is_aborted():  # Committing will roll it back.
            self.announced_tenant = None
        super().commit()

    def rollback(self) -> None:
        self.announced_tenant = None
        super().rollback()

    def savepoint_rollback(self, sid: str) -> None:
        super().savepoint_rollback(sid)
        self.announced_tenant = None

    def _is_aborted(self) -> bool:
        return bool(self.connection.info.transaction_status == TransactionStatus.INERROR)
