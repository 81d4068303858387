import json

from django import template

from incidents.models import Run
from incidents.trace.attribution import FAILED, attribute
from incidents.trace.timeline import spans_of

register = template.Library()


@register.inclusion_tag("trace/parts/spans.html")
def spans_so_far(run: Run) -> dict[str, object]:
    return {"run": run, "spans": spans_of(list(run.events.all()))}


@register.inclusion_tag("trace/parts/attribution.html")
def why_it_failed(run: Run) -> dict[str, object]:
    attribution = attribute(list(run.events.all())) if run.status in FAILED else None
    return {"run": run, "attribution": attribution}


@register.filter
def duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{milliseconds:.0f}\xa0ms"
    return f"{milliseconds / 1000:,.1f}\xa0s"


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
