from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from agents.forms import MaintenanceSystemForm, ProviderForm
from agents.models import MaintenanceSystem, ModelPolicy, Provider
from traceflow.accounts.admin_site import TenantModelAdmin, site
from traceflow.core.errors import Explained


@admin.register(Provider, site=site)
class ProviderAdmin(TenantModelAdmin[Provider]):
    form = ProviderForm
    change_form_template = "admin/provider.html"
    list_display = ["name", "model", "base_url", "tasks", "position"]

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        response = super().changeform_view(request, *args, **kwargs)
        # Django saves in a transaction, which must not stay open while a model works.
        if "_test" in request.POST and (saved := getattr(request, "saved_provider", None)):
            return self._test(request, saved)
        return response

    def save_model(self, request: Any, obj: Provider, form: Any, change: bool) -> None:
        obj.save()
        request.saved_provider = obj

    def _test(self, request: HttpRequest, provider: Provider) -> HttpResponse:
        # Every command loads this module, and few need the engines.
        from agents.llm.connection import try_connection

        try:
            self.message_user(request, try_connection(provider), messages.SUCCESS)
        except Explained as error:
            self.message_user(request, f"The test failed. {error}", messages.ERROR)
        return HttpResponseRedirect(reverse("admin:agents_provider_change", args=[provider.pk]))


@admin.register(ModelPolicy, site=site)
class ModelPolicyAdmin(TenantModelAdmin[ModelPolicy]):
    list_display = ["__str__", "allowed", "monthly_budget"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.allows(request) and not ModelPolicy.objects.exists()


@admin.register(MaintenanceSystem, site=site)
class MaintenanceSystemAdmin(TenantModelAdmin[MaintenanceSystem]):
    form = MaintenanceSystemForm

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.allows(request) and not MaintenanceSystem.objects.exists()
