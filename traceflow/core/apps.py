from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CoreConfig(AppConfig):
    name = "traceflow.core"

    def ready(self) -> None:
        from traceflow.core.jobs.sweeper import install_lookout
        from traceflow.core.row_security import secure_tables

        post_migrate.connect(secure_tables, sender=self)
        post_migrate.connect(install_lookout, sender=self)
