import threading
from typing import Any

from django.core.management import CommandParser
from django.db import connections

from traceflow.accounts import commands
from traceflow.site import warm_up


class Command(commands.Command):
    help = "Runs the web server alone. `up` runs it with the workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, host: str, port: int, **options: Any) -> None:
        import uvicorn

        connections.close_all()
        threading.Thread(target=warm_up.load_models, daemon=True).start()
        uvicorn.run(
            "traceflow.site.asgi:application",
            host=host,
            port=port,
            lifespan="off",
            log_config=None,  # Its lines go through our own formatter.
            log_level="warning",
            timeout_graceful_shutdown=3,
        )
