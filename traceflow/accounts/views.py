from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from traceflow.accounts.actors import ActorRequest
from traceflow.accounts.middleware import TENANT_KEY


@require_POST
@login_required
def switch_tenant(request: ActorRequest) -> HttpResponse:
    slug = request.POST.get("tenant", "")
    membership = get_object_or_404(request.user.memberships, tenant__slug=slug)
    request.session[TENANT_KEY] = membership.tenant_id
    return redirect("/")
