from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from traceflow.site.settings.environment import env
from traceflow.site.settings.security import PUBLIC_URL

EMAIL_TIMEOUT = 10
PASSWORD_RESET_TIMEOUT = 2 * 3600

if EMAIL_URL := env.str("EMAIL_URL", ""):
    if not PUBLIC_URL:  # A request's Host header is the sender's to choose, so no link uses it.
        raise ImproperlyConfigured("Set PUBLIC_URL as well as EMAIL_URL: emails link to it.")
    try:
        vars().update(env.email_url_config(EMAIL_URL))
    except (ImproperlyConfigured, ValueError):
        raise ImproperlyConfigured("Set EMAIL_URL as smtp+tls://user:password@host:587.") from None
    DEFAULT_FROM_EMAIL = env.str(
        "EMAIL_FROM", f"TraceFlow <traceflow@{urlsplit(PUBLIC_URL).hostname}>"
    )
