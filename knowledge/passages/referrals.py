"""Entries that only send the reader to another entry, as in "E046: see E045"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from knowledge import codes
from knowledge.passages.draft import Draft

MAX_REFERRAL_CHARS = 250  # A longer entry has an explanation of its own.

_REFERRAL = re.compile(
    r"\b(?:see|refer to|same as) (?!also)\W?(.{2,60}?)\W?"
    r"(?: for (?:more )?(?:details|information))?\.?(?:$| \|)",
    re.IGNORECASE,
)


def follow_referrals(drafts: Sequence[Draft]) -> list[Draft]:
    """Files the entry that is referred to under the codes of those that refer to it, too."""
    referring = defaultdict(list)  # By number, so that a long table is not compared row by row.
    for draft in drafts:
        short = draft.codes and len(draft.text) <= MAX_REFERRAL_CHARS
        if short and (found := _REFERRAL.search(draft.text)):
            referring[codes.parse(found[1]).numbers].append((found[1], draft.codes))
    filed = []
    for draft in drafts:
        gained = [
            code
            for own in draft.codes
            for target, theirs in referring.get(codes.parse(own).numbers, ())
            if codes.same_code(target, own)
            for code in theirs
        ]
        filed.append(replace(draft, codes=tuple(dict.fromkeys([*draft.codes, *gained]))))
    return filed
