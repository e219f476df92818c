"""The URL of another service, as a setting gives it."""

import httpx

from jointedi_agents.service.tls import refuse_cleartext
from jointedi_core.errors import UsageError


def checked_url(given: str | None, option: str, *, secret: str | None, allow_cleartext: bool) -> httpx.URL:
    """`secret` names what will be sent there and needs TLS, if anything. No error quotes the URL, which may be one."""
    try:
        url = httpx.URL(given or "")
    except httpx.InvalidURL:
        raise UsageError(f"{option} is no URL; give one like https://example.org:8443/path.") from None
    if secret and url.scheme != "https":
        refuse_cleartext(secret, url.host, "use https://", allowed=allow_cleartext)
    return url
