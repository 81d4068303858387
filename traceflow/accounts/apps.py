from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "traceflow.accounts"
    verbose_name = "People and access"
