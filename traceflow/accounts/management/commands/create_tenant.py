from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from traceflow.accounts import commands
from traceflow.accounts.models import Tenant, User
from traceflow.accounts.roles import Role


class Command(commands.Command):
    help = "Makes a tenant, with the operator as its first admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", help="the name shown on pages (default: the slug)")

    @transaction.atomic
    def handle(self, slug: str, name: str | None, **options: Any) -> str:
        tenant = Tenant(slug=slug, name=name or slug)
        tenant.full_clean()
        tenant.save()
        for operator in User.objects.filter(is_superuser=True):
            tenant.admit(operator, Role.ADMIN)
        return f"Made the tenant {tenant.slug}."
