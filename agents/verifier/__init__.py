"""The Verifier: citations, facts, meaning, then provenance and safety."""

from agents.verifier.entailment import warm_up
from agents.verifier.limits import contradictions
from agents.verifier.safeguards import defeats_a_safeguard
from agents.verifier.support import Support, check_claim
from agents.verifier.verification import is_quoted, verify

__all__ = [
    "Support",
    "check_claim",
    "contradictions",
    "defeats_a_safeguard",
    "is_quoted",
    "verify",
    "warm_up",
]
