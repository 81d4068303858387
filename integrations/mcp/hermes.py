"""The tools of a Hermes's standing token. Each only passes a call on to the run that it names."""

import asyncio
from typing import Any

from mcp import types
from pydantic import BaseModel, Field

from agents import tools
from agents.hermes import relay
from agents.tools.tool import Access
from integrations.mcp.shapes import described, said
from integrations.mcp.threads import in_thread

READS_THE_CASE = "Gives the fault, and the evidence that has been found so far."
NO_SUCH_RUN = "Refused: that run_token is wrong, or its run is over."


class InRun(BaseModel):
    run_token: str = Field(description="Exactly as you were sent it.")


class HermesTools:
    def __init__(self, tenant_id: int) -> None:
        self.tenant_id = tenant_id

    async def listed(self) -> list[types.Tool]:
        """Even those that the tenant cannot use yet, since Hermes asks only when it starts."""
        readers = [each for each in tools.TOOLS.values() if each.access is Access.READ_ONLY]
        return [
            described(relay.READ_CASE, READS_THE_CASE, InRun),
            *(described(each.name, each.description, InRun, each.arguments) for each in readers),
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """A refusal is no error: after three errors Hermes shuns a server for a minute."""
        own = dict(arguments)
        run_token = str(own.pop("run_token", ""))
        try:
            call_id = await in_thread(self.tenant_id, relay.leave, run_token, name, own)
            while not (answer := await in_thread(self.tenant_id, relay.answer_to, call_id)):
                await asyncio.sleep(relay.POLL_SECONDS)
        except relay.NoSuchRun:
            return said(NO_SUCH_RUN)
        return said(answer)
