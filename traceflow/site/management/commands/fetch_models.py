from typing import Any

from traceflow.accounts import commands
from traceflow.site import warm_up


class Command(commands.Command):
    help = "Downloads and compiles the local models. `up` does this when one is missing."

    def handle(self, **options: Any) -> str:
        warm_up.fetch_models()
        return "The models are on disk."
