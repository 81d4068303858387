from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib.admin.helpers import AdminForm
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from traceflow.accounts.access import requires
from traceflow.accounts.admin_site import Row, TenantModelAdmin
from traceflow.accounts.roles import Role


class EvaluationAdmin(TenantModelAdmin[Row]):
    def route(self, route: str, view: Callable[..., HttpResponseBase], name: str) -> URLPattern:
        """The admin site alone would also let in an operator who is no admin of the tenant."""
        guarded = self.admin_site.admin_view(requires(Role.ADMIN)(view))
        return path(route, guarded, name=f"evaluation_{self.opts.model_name}_{name}")

    def page(self, request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"admin/evaluation/{template}.html", context)

    def form_page(self, request: HttpRequest, form: forms.Form, title: str) -> TemplateResponse:
        fields = AdminForm(form, [(None, {"fields": list(form.fields)})], {})  # type: ignore[arg-type]
        return self.page(request, "form", form=form, fieldsets=fields, title=title)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load and list every case and trace.
        return [f"{obj}, with everything that belongs to it" for obj in objs], {}, set(), []
