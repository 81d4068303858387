"""What people add to an incident while they work on it."""

from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from incidents.models.incidents import Incident
from traceflow.core.files import delete_on_commit
from traceflow.core.models import TenantOwned


def photo_path(comment: "Comment", filename: str) -> str:
    return f"{comment.tenant_id}/photos/{comment.pk}.jpg"


class Comment(TenantOwned):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="comments")
    author = models.CharField()
    text = models.TextField(blank=True)
    photo = models.FileField(upload_to=photo_path, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]


@receiver(post_delete, sender=Comment)  # A signal, so that a deleted tenant's photos go too.
def remove_photo(instance: Comment, **kwargs: Any) -> None:
    delete_on_commit(instance.photo)


class Action(TenantOwned):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="actions")
    text = models.CharField()
    owner = models.CharField()
    due = models.DateField()
    done_at = models.DateTimeField(null=True)
    done_by = models.CharField(blank=True)

    class Meta:
        ordering = ["due", "text"]

    @property
    def is_overdue(self) -> bool:
        return not self.done_at and self.due < timezone.localdate()
