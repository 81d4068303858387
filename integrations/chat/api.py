from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Router, Schema
from ninja.security import HttpBearer
from pydantic import Field

from integrations.chat import commands
from integrations.models import ChatGateway
from traceflow.core.schemas import Input
from traceflow.core.tenancy import tenant_scope

# OpenClaw's own console, where whoever holds its token chooses the sender's name.
SHARED_CHANNEL = "webchat"


class ChatGatewayAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ChatGateway | None:
        return ChatGateway.holding(token)


class ChatCommand(Input):
    channel: str = Field(pattern=r"^[\w.-]{1,50}$")
    account: str = Field("", pattern=r"^[\w.-]{0,100}$", description="Of the bot, on that channel.")
    sender: str = Field("", max_length=200, description="As the channel vouches for it.")
    text: str = ""


class ChatReply(Schema):
    text: str


router = Router(auth=ChatGatewayAuth())


@router.post("", response=ChatReply)
def chat(request: Any, command: ChatCommand) -> ChatReply:
    """For the OpenClaw plugin, with the gateway's credential. A refusal is an ordinary reply."""
    if not command.sender or command.channel == SHARED_CHANNEL:
        return ChatReply(text="This channel does not say who is speaking, so it cannot be used.")
    tenant = request.auth.tenant
    identity = f"{command.channel}:{command.account}:{command.sender}"
    with tenant_scope(tenant.pk), timezone.override(tenant.time_zone):
        return ChatReply(text=commands.answer(identity, command.text))
