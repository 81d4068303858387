from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "traceflow.site"

    def ready(self) -> None:
        from traceflow.site.monitoring import recording  # noqa: F401
