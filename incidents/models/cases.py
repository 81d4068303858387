from django.db import models

from incidents.models.incidents import Incident
from knowledge.models import CaseFile
from traceflow.core.models import TenantOwned


class CaseIncident(TenantOwned):
    """A fault that belongs to a case. It and its reports stay open to the whole tenant."""

    case_file = models.ForeignKey(CaseFile, models.CASCADE, related_name="incident_links")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="case_links")

    class Meta:
        constraints = [
            models.UniqueConstraint("tenant", "case_file", "incident", name="one_case_incident")
        ]
