"""Whether two accounts tell of the same fault."""

from knowledge import codes
from knowledge.history.wording import concepts

SAME_FAULT = 0.6


def same_code(typed: str, filed_under: str, problem: str) -> bool | None:
    """Whether an entry has the typed code, or None when either side names none."""
    if not typed:
        return None
    if filed_under:
        return codes.same_code(typed, filed_under)
    letters = codes.parse(typed).letters
    named = [  # Tags of machines and parts look like codes too, but have other letters.
        written
        for written in codes.mentioned(problem)
        if (code := codes.parse(written)).kind or code.letters == letters
    ]
    if any(codes.same_code(typed, written) for written in named):
        return True
    return False if codes.about_another_code(typed, named) else None


def of_problems(ours: str, theirs: str, cosine: float | None) -> float:
    a, b = concepts(ours), concepts(theirs)
    overlap = 2 * len(a & b) / (len(a) + len(b))
    return overlap if cosine is None else min(1.0, 0.7 * cosine + 0.3 * overlap)
