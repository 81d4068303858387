from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.checks.registry import registry
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, CommandParser

from traceflow.accounts import commands
from traceflow.site import database
from traceflow.site.checks import CHECKSUMS, refusal


class Command(commands.Command):
    help = "Says what is wrong with this installation, and how to put it right."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--checksums", action="store_true", help="also read every document")

    def handle(self, checksums: bool, **options: Any) -> str:
        tags = registry.tags_available(deployment_checks=True)
        if not checksums:
            tags.remove(CHECKSUMS)
        if not settings.PUBLIC_URL:  # They ask for TLS, which loopback has no use for.
            tags.remove(checks.Tags.security)
        findings = [each for each in self.examine(tags) if not each.is_silenced()]
        for finding in sorted(findings, key=lambda each: -each.level):
            kind = "Error" if finding.is_serious() else "Warning"
            self.stdout.write(f"{kind} {finding.id}: {finding.msg}")
            if finding.hint:
                self.stdout.write(f"    {finding.hint}")
        if any(finding.is_serious() for finding in findings):
            raise CommandError("Put the errors right, then run `traceflow doctor` again.")
        return "" if findings else "Nothing is wrong."

    def examine(self, tags: set[str]) -> list[checks.CheckMessage]:
        findings, databases = [], ["default"]
        with ExitStack() as stack:
            try:
                stack.enter_context(database.reachable())
            except ImproperlyConfigured as problem:
                findings, databases = [refusal(problem, "traceflow.E001")], []
            return findings + registry.run_checks(
                tags=[*tags], include_deployment_checks=True, databases=databases
            )
