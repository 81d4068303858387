from typing import Any

from django.core.management import CommandParser

from traceflow.accounts import commands
from traceflow.accounts.models import ApiToken
from traceflow.accounts.roles import Role
from traceflow.audit.models import Act, record
from traceflow.core.tenancy import tenant_scope


class Command(commands.Command):
    help = "Prints a new API token. It is shown only once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--name", default="command line", help="who or what will use it")

    def handle(self, slug: str, role: str, name: str, **options: Any) -> str:
        token = ApiToken(tenant=commands.find_tenant(slug), role=role, name=name)
        token.clean_fields(exclude=["prefix", "digest", "revoked_at"])
        with tenant_scope(token.tenant_id):
            record("command line", Act.ADMIN_CHANGE, f"Added API token “{name}” as {role}.")
        return token.issue()
