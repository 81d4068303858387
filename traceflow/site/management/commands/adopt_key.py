from typing import Any

from traceflow.accounts import commands
from traceflow.site import secret_key


class Command(commands.Command):
    help = "Makes this machine's SECRET_KEY the database's, after losing or changing the old one."

    def handle(self, **options: Any) -> str:
        secret_key.adopt()
        return "Done. Restart everything with this key, and enter outside systems' keys again."
