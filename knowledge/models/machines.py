from typing import Any, ClassVar, Self, TypeVar
from uuid import uuid4

from django.db import models
from django.urls import reverse

from traceflow.core.models import TenantManager, TenantOwned
from traceflow.core.text import name_key

Row = TypeVar("Row", bound="Named")


class NamedManager(TenantManager[Row]):
    def find(self, name: str) -> Row | None:
        return self.filter(key=name_key(name)).first()

    def register(self, name: str) -> Row:
        """Finds it by any spelling of its name, or makes it: a stopped machine cannot wait."""
        return self.get_or_create(key=name_key(name), defaults={"name": name.strip()})[0]


class Named(TenantOwned):
    """Known by a name that matches regardless of letter case and separators."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=100)
    key = models.CharField(editable=False)

    objects: ClassVar[NamedManager[Self]] = NamedManager()

    class Meta:
        abstract = True
        ordering = ["key"]
        constraints = [models.UniqueConstraint("tenant", "key", name="%(class)s_key")]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        self.key = name_key(self.name)
        super().save(**options)


class Category(Named):
    class Meta(Named.Meta):
        verbose_name_plural = "categories"


class MachineManager(NamedManager["Machine"]):
    def find(self, name: str) -> "Machine | None":
        return super().find(name) or self.filter(former_names__key=name_key(name)).first()

    def register(self, name: str) -> "Machine":
        return self.find(name) or super().register(name)


class Machine(Named):
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True)
    model = models.CharField(max_length=100, blank=True)
    serial = models.CharField(max_length=100, blank=True)
    firmware = models.CharField(max_length=100, blank=True)

    objects: ClassVar[MachineManager] = MachineManager()

    def get_absolute_url(self) -> str:
        return reverse("machines:detail", args=[self.pk])


class FormerName(Named):
    """The name of a machine that was merged into another, which it now stands for."""

    machine = models.ForeignKey(Machine, models.CASCADE, related_name="former_names")
