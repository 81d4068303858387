from django import template
from django.urls import reverse

register = template.Library()


@register.inclusion_tag("parts/nav_link.html", takes_context=True)
def nav_link(context: template.Context, name: str, label: str, *under: str) -> dict[str, object]:
    """A link that is marked on its own page, and on those under its address or the given ones."""
    address, path = reverse(name), context["request"].path
    current = "page" if path == address else "true" if path.startswith(under or address) else ""
    return {"address": address, "label": label, "current": current}
