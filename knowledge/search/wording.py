"""The turns of phrase with which any manual explains a fault."""

import re

GIVES_A_CAUSE = re.compile(
    r"\b(caus(e[sd]?|ing)|because|due to|reasons?|indicates?|means|results? from|(most )?likely"
    r"|probably|(occurs?|happens?) (if|when))\b",
    re.IGNORECASE,
)
EXPLAINS = re.compile(  # In lower-case text; it captures stems, so that each counts once.
    r"\b(caus|because|due to|check|make sure|ensure|verify|indicat|likely|probably|try\b|occur"
    r"|happen|otherwise|results? in|fix|solution|problem|issue|fail|error|may\b|might|if\b)"
)
STEP = re.compile(r"^\d+\. ", re.MULTILINE)
