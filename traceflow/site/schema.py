"""How far a database has been migrated, compared with this release."""

from collections.abc import Iterable

from django.db import connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import StateApps

Migration = tuple[str, str]  # Its app and its name.

GRANTED = """
SELECT bool_and(has_table_privilege(oid, 'SELECT')) FROM pg_class
WHERE relkind = 'r' AND (relnamespace, relowner) =
    (SELECT relnamespace, relowner FROM pg_class WHERE oid = to_regclass('django_migrations'))
"""


class Schema:
    def __init__(self, using: str) -> None:
        self._loader = MigrationLoader(connections[using])
        self.applied: set[Migration] = set(self._loader.applied_migrations)

    @property
    def is_behind(self) -> bool:
        return not self.applied.issuperset(self._loader.graph.leaf_nodes())

    def knows(self, migrations: Iterable[Migration]) -> bool:
        """False when a newer release made any of them."""
        on_disk = self._loader.disk_migrations
        known = {*on_disk, *(old for each in on_disk.values() for old in each.replaces)}
        apps = self._loader.migrated_apps
        return all((app, name) in known for app, name in migrations if app in apps)

    def models(self) -> StateApps:
        """The models as the database has them, which before an upgrade is not as the code does."""
        return self._loader.project_state([*self.applied & {*self._loader.graph.nodes}]).apps


def is_granted() -> bool:
    """Rights are granted last, so a migration that was cut short fails this too."""
    with connections["default"].cursor() as cursor:
        cursor.execute(GRANTED)
        return bool(cursor.fetchone()[0])


def holds_data() -> bool:
    with connections["owner"].cursor() as cursor:
        if "accounts_tenant" not in connections["owner"].introspection.table_names(cursor):
            return False
        cursor.execute("SELECT FROM accounts_tenant UNION ALL SELECT FROM accounts_user LIMIT 1")
        return bool(cursor.rowcount)
