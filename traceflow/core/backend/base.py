"""PostgreSQL, told the active tenant and case file before any statement."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError
from psycopg.pq import TransactionStatus

from traceflow.core.tenancy import active_case, active_tenant

ANNOUNCE = """
SELECT set_config('traceflow.tenant', %s, false), set_config('traceflow.case', %s, false)
"""


class DatabaseWrapper(base.DatabaseWrapper):
    # What the server's setting holds. A pooled connection may have served another tenant, and
    # a rollback reverts the setting, so after either it is unknown and is sent again.
    announced: tuple[str, str] | None = None

    def create_cursor(self, name: str | None = None) -> Any:
        scope = str(active_tenant.get() or ""), str(active_case.get() or "")
        if scope != self.announced and not self._is_aborted():
            self.connection.execute(ANNOUNCE, scope)
            self.announced = scope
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
        self.announced = None
        super().connect()

    def commit(self) -> None:
        if self.connection and self._is_aborted():  # Committing will roll it back.
            self.announced = None
        super().commit()

    def rollback(self) -> None:
        self.announced = None
        super().rollback()

    def savepoint_rollback(self, sid: str) -> None:
        super().savepoint_rollback(sid)
        self.announced = None

    def _is_aborted(self) -> bool:
        return bool(self.connection.info.transaction_status == TransactionStatus.INERROR)
