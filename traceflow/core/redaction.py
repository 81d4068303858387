"""Taking secrets out of text before it reaches a model or a log."""

import logging
import re

from django.conf import settings

REDACTED = "[redacted]"
SHORTEST_SECRET = 8  # Anything shorter would also match ordinary words.

_KEYS = re.compile(
    r"(?<![\w-])(?:(?:sk|xox[a-z])-[\w-]{20,}|(?:tf|hf|gh[opsu]|github_pat)_[\w-]{30,}"
    r"|(?:[sr]k_(?:live|test)|whsec|npm)_\w{16,}|(?:glpat-|pypi-|hvs\.|SG\.)[\w.-]{20,}"
    r"|(?<=hooks\.slack\.com/)services/[\w/]{20,}"
    r"|AIza[\w-]{30,}|A[KS]IA[A-Z0-9]{16}\b|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?:[\w\s+/=\\]|(?<=\n)-(?!----E))*"
    r"(?:-----END [A-Z ]{0,30}KEY-----)?"
)
_VALUE = r"[^\s\"'\\,;&]"
_NAME = (
    r"(?:pass(?:word|wd|code|phrase)|_pass|pwd|secret|token|credentials?|session_?id"
    r"|(?:api|access|secret|private|account|signing|encryption|license)[ _-]?key)"
)
_IS = r"[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}"
_QUOTE = r"\\?[\"']"
_QUOTED = rf"(?![,}}\]])[^\n\"']{{1,200}}?(?={_QUOTE})"
# A measurement, the start of a range, or code that fetches the secret from elsewhere.
_HARMLESS = r"(?!\d{1,3}\.\d{1,3}%?(?:\s|$)|\d\d? to \d|(?<= )[a-z_.]{1,80}[(\[])"
# In each form the groups are a label, which is kept, and the rest is the secret.
_AFTER_A_NAME = (
    rf"((?:{_QUOTE})?{_IS}{_QUOTE}){_QUOTED}",
    r"(>)[^<\n]{1,200}(?=</)",
    r"(\"?,?\s{1,40}[+-]? {0,40}\"?value\"?[:=] ?\"?)[^\s\"]+",
    # A setting alone on its line is never prose.
    rf"(?:(?<=word)|(?<=passwd)|(?<=secret)|(?<=key))({_IS}){_HARMLESS}[^\s\"']{{4,80}}(?= +#|$)",
    # After a colon or "is", a plain word is more likely prose, as in "Token: expired".
    rf"(=|(?:{_IS}| is )(?={_VALUE}{{0,40}}[\d_!@#$%*+]|{_VALUE}{{20}})){_HARMLESS}{_VALUE}+",
)
_AT_A_WORD = (
    rf"(bearer |authorization: (?:basic|token) )(?=\S{{0,40}}\d|\S{{20}}){_VALUE}{{8,}}",
    rf"(set\w{{0,20}}?{_NAME}\({_QUOTE}){_QUOTED}",
    r"(cookie: )\w+=[^\n\"']+",
    rf"((?:with|encrypted|login) password '|identified by '){_QUOTED}",
    rf"(curl .{{0,200}}?(?:-u|--user) [^\s:]{{1,80}}:){_VALUE}+",
)
_FORMS = (
    rf"({_NAME})(?:{'|'.join(_AFTER_A_NAME)})",
    rf"\b(?:{'|'.join(_AT_A_WORD)})",
    r"(://[^\s/:@]{0,100}:)(?!\d+/)[^\s\"'@]{1,200}(?:@[^\s\"'/@]{1,100})?(?=@)",
    rf"([?&](?:[\w-]{{0,20}}signature|sig|key)=){_VALUE}{{16,}}",
    rf"(--(?:password|token|api-key) ){_VALUE}+",
)
_LABELLED = re.compile("|".join(_FORMS), re.IGNORECASE | re.MULTILINE)


def redact(text: str, *secrets: str) -> str:
    """Removes the given secrets, the installation's own, and whatever is shaped like one."""
    for secret in sorted([*secrets, *_own_secrets()], key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, REDACTED)
    return redact_shapes(text)


def redact_shapes(text: str) -> str:
    """Needs no settings, so a reader's own process can call it."""
    return _LABELLED.sub(lambda it: "".join(it.groups("")) + REDACTED, _KEYS.sub(REDACTED, text))


def _own_secrets() -> list[str]:
    storage = settings.STORAGES["default"].get("OPTIONS", {})
    passwords = [str(each.get("PASSWORD", "")) for each in settings.DATABASES.values()]
    passwords.append(settings.EMAIL_HOST_PASSWORD or "")
    return [settings.SECRET_KEY, settings.LLM_API_KEY, storage.get("secret_key", ""), *passwords]


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
