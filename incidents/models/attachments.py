from django.db import models

from incidents.models.incidents import Incident
from knowledge.models import Document
from traceflow.core.models import TenantOwned


class Attachment(TenantOwned):
    """A trend, a log or any other file, added to the library for one fault's sake."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="attachments")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    attached_by = models.CharField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("tenant", "incident", "document", name="one_attachment")
        ]
