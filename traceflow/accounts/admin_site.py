"""Django admin, open to the operator and to the active tenant's admins."""

from typing import Any, TypeVar

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse

from traceflow.accounts.actors import actor_of
from traceflow.accounts.roles import Role

Row = TypeVar("Row", bound=Model)


def is_tenant_admin(request: HttpRequest) -> bool:
    actor = actor_of(request)
    return actor is not None and Role.ADMIN in actor.roles


class Site(admin.AdminSite):
    site_header = site_title = "TraceFlow admin"
    index_title = "Administration"
    index_template = "admin/overview.html"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser or is_tenant_admin(request)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated:
            raise PermissionDenied("This needs the admin role.")
        return redirect_to_login(request.GET.get("next", "/admin/"))


class TenantModelAdmin(admin.ModelAdmin[Row]):
    """For tenant-owned models, whose manager already limits every list and dropdown."""

    def allows(self, request: HttpRequest) -> bool:
        return is_tenant_admin(request)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.allows(request)

    def has_view_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return self.allows(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.allows(request)

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return self.allows(request)

    def has_delete_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return self.allows(request)


# A site of our own, so that no library's admin (django-q2's runs any dotted path) is reachable.
site = Site()
