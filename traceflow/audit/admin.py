from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse

from traceflow.accounts.admin_site import TenantModelAdmin, site
from traceflow.audit.models import Act, AuditEntry, record
from traceflow.core.downloads import download
from traceflow.core.tables import as_csv


@admin.register(AuditEntry, site=site)
class AuditAdmin(TenantModelAdmin[AuditEntry]):
    list_display = ["at", "who", "act", "what"]
    list_display_links = None
    list_filter = ["act", "who"]
    search_fields = ["who", "what"]
    date_hierarchy = "at"
    actions = ["export"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return False

    @admin.action(description="Export selected entries as CSV", permissions=["view"])
    def export(self, request: HttpRequest, entries: QuerySet[AuditEntry]) -> StreamingHttpResponse:
        columns = ["at", "who", "act", "what"]
        file = as_csv(columns, entries.values_list(*columns).iterator())
        record(request.user.get_username(), Act.EXPORT, "the audit log")
        return download(file, "audit.csv", "text/csv")
