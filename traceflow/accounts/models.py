import secrets
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import AbstractUser, Permission
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from guardian.models import UserObjectPermissionBase

from traceflow.accounts.roles import Role


class User(AbstractUser):
    @property
    def tenants(self) -> "models.QuerySet[Tenant]":
        return Tenant.objects.filter(memberships__user=self)


class Tenant(models.Model):
    slug = models.SlugField(unique=True, help_text="Names the tenant in commands and the API.")
    name = models.CharField(max_length=200)
    is_demo = models.BooleanField("holds invented demo data", default=False)

    class Meta:
        ordering = ["name"]
        permissions = [(role.value, f"Can act as {role.value}") for role in Role]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.slug = self.slug.lower()

    def admit(self, user: User, role: Role) -> None:
        self.memberships.create(user=user, role=role)


class TenantGrant(UserObjectPermissionBase):
    """A guardian permission with a real foreign key, so that it cannot outlive its tenant."""

    content_object = models.ForeignKey(Tenant, models.CASCADE)


class Membership(models.Model):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(choices=Role, default=Role.ENGINEER)

    class Meta:
        constraints = [models.UniqueConstraint("tenant", "user", name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} in {self.tenant}"

    @transaction.atomic
    def save(self, **options: Any) -> None:
        super().save(**options)
        self.grants().delete()
        permissions = Permission.objects.filter(
            content_type__app_label="accounts", codename__in=Role(self.role).included
        )
        TenantGrant.objects.bulk_create(
            TenantGrant(user=self.user, content_object=self.tenant, permission=permission)
            for permission in permissions
        )

    def grants(self) -> models.QuerySet[TenantGrant]:
        return TenantGrant.objects.filter(user=self.user_id, content_object=self.tenant_id)


@receiver(post_delete, sender=Membership)
def withdraw_grants(instance: Membership, **kwargs: Any) -> None:
    instance.grants().delete()


class ApiTokenManager(models.Manager["ApiToken"]):
    def find(self, secret: str) -> "ApiToken | None":
        return self.select_related("tenant").filter(digest=_digest(secret), revoked_at=None).first()


class ApiToken(models.Model):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="Who or what will use it.")
    role = models.CharField(choices=Role, default=Role.ENGINEER)
    prefix = models.CharField("starts with", editable=False)
    digest = models.CharField(unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    objects = ApiTokenManager()

    secret: str  # Known only to the instance that issued it; the database holds its hash.

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name

    def issue(self) -> str:
        self.secret = f"tf_{secrets.token_urlsafe(32)}"
        self.prefix, self.digest = self.secret[:8], _digest(self.secret)
        self.save()
        return self.secret


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()  # 256 random bits need no slow hash.
