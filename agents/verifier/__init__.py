"""The Verifier: citations, facts, meaning, then provenance and safety."""

from agents.verifier.conflicts import contradictions
from agents.verifier.entailment import warm_up
from agents.verifier.rebutting import rebuttal
from agents.verifier.safeguards import defeats_a_safeguard
from agents.verifier.support import Support, check_claim
from agents.verifier.texts import is_injected, is_quoted, texts_of
from agents.verifier.verification import verify

__all__ = [
    "Support",
    "check_claim",
    "contradictions",
    "defeats_a_safeguard",
    "is_injected",
    "is_quoted",
    "rebuttal",
    "texts_of",
    "verify",
    "warm_up",
]
