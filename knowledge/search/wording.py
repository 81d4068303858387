"""The turns of phrase with which any manual explains a fault."""

import re

GIVES_A_CAUSE = re.compile(
    r"\b(caus(e[sd]?|ing)|because|due to|reasons?|indicates?|means|results? from|(most )?likely"
    r"|probably|(occurs?|happens?) (if|when))\b",
    re.IGNORECASE,
)
STEP = re.compile(r"^\d+\. ", re.MULTILINE)
TELLS_OF_TROUBLE = re.compile(
    r"\b(not|no|never|cannot|without|too|wrong|incorrect\w*|fail\w*|los[et]\w*|otherwise|problem\w*"
    r"|error\w*|issue\w*|caus\w+|prevent\w*|avoid\w*|unless|only|must)\b|n['’]t\b",
    re.IGNORECASE,
)
NAMES_THE_CAUSE = re.compile(r"\b(caus(es?|ed)|because|due to|reasons?|likely)\b", re.IGNORECASE)
