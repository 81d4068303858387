from django.contrib import admin

from knowledge.models import Synonyms
from traceflow.accounts.admin_site import TenantModelAdmin, site


@admin.register(Synonyms, site=site)
class SynonymsAdmin(TenantModelAdmin[Synonyms]):
    search_fields = ["words"]
