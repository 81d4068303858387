from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from integrations.chat import linking
from integrations.models import ChatGateway
from traceflow.accounts.access import requires
from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.roles import Role


@requires(Role.VIEWER)
def links(request: ActorRequest) -> HttpResponse:
    """A code is shown in the reply alone: a flash message would put it in a cookie."""
    actor, gateway = request.actor, ChatGateway.objects.first()
    context = {
        "gateway": gateway,
        "code": linking.new_code(actor, gateway) if gateway and request.method == "POST" else "",
        "minutes": linking.CODE_MINUTES,
        "links": linking.links_of(actor).exclude(identity=""),
    }
    return render(request, "chat/links.html", context)


@require_POST
@requires(Role.VIEWER)
def unlink(request: ActorRequest, link_id: int) -> HttpResponse:
    link = get_object_or_404(linking.links_of(request.actor), pk=link_id)
    linking.unlink(request.actor, link.identity)
    messages.success(request, "That chat can no longer act as you.")
    return redirect("chat:links")
