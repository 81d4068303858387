from uuid import UUID

from django.db import transaction

from agents.status import Status
from incidents.forms import ReviewForm
from incidents.models import Incident, Review
from traceflow.accounts.actors import Actor
from traceflow.core.errors import Conflict
from traceflow.core.forms import valid_data


@transaction.atomic
def decide(actor: Actor, incident_id: UUID, form: ReviewForm) -> Review:
    """Of two reviewers at once, the incident's lock lets one decide and tells the other."""
    fields = valid_data(form)
    run = Incident.objects.select_for_update(no_key=True).get(pk=incident_id).latest_run
    if run.pk != fields["run_id"]:
        raise Conflict("That is no longer this fault's latest run. Review the new report instead.")
    if earlier := Review.objects.filter(run=run).first():
        decided = earlier.get_decision_display().lower()
        raise Conflict(f"{earlier.reviewer} has already {decided} this report.")
    if run.status != Status.VERIFICATION_FAILED:
        raise Conflict("Only a flagged report needs a review.")
    return Review.objects.create(
        run=run, decision=fields["decision"], reason=fields["reason"], reviewer=actor.name
    )
