from django.conf import settings
from ninja import Router, Schema
from pydantic import Field

from agents.verifier import Support, check_claim
from traceflow.accounts.actors import ActorRequest
from traceflow.core.rates import Limited, spend
from traceflow.core.schemas import Input

MAX_TEXTS = 200

router = Router()


class ClaimIn(Input):
    claim: str = Field(min_length=1, max_length=settings.MAX_CLAIM_CHARS)
    evidence: list[str] = Field(max_length=MAX_TEXTS)


class SupportOut(Schema):
    supported: bool
    score: float
    reasons: list[str]


@router.post("", response=SupportOut)
def verify_claim(request: ActorRequest, body: ClaimIn) -> Support:
    """The Verifier's own check of one claim's facts and meaning."""
    spend(Limited.VERIFICATIONS)
    return check_claim(body.claim, body.evidence)
