from typing import ClassVar

from django.db import models

from knowledge.models.machines import Category
from knowledge.trust import Trust
from traceflow.core.models import Job, Queue, TenantManager, TenantOwned


class Progress(models.TextChoices):
    QUEUED = "queued"
    PROCESSING = "processing"
    READY = "ready"
    FAILED = "failed"


class DocumentManager(TenantManager["Document"]):
    def searchable(self) -> models.QuerySet["Document"]:
        return self.filter(status=Progress.READY)


class Document(Job):
    queue = Queue.INGESTION
    handler = "knowledge.library.ingestion.ingest"
    failed_status = Progress.FAILED

    name = models.CharField(max_length=255)
    status = models.CharField(choices=Progress, default=Progress.QUEUED)
    trust_level = models.CharField(choices=Trust, default=Trust.INTERNAL_DOCUMENT)
    categories: "models.ManyToManyField[Category, DocumentCategory]" = models.ManyToManyField(
        Category, through="DocumentCategory", related_name="documents"
    )

    objects: ClassVar[DocumentManager] = DocumentManager()

    def __str__(self) -> str:
        return self.name


class DocumentCategory(TenantOwned):
    document = models.ForeignKey(Document, models.CASCADE)
    category = models.ForeignKey(Category, models.CASCADE)

    class Meta:
        constraints = [
            models.UniqueConstraint("tenant", "document", "category", name="one_category_link")
        ]
