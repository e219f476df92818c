"""What `doctor` asks of a running `serve`."""

import httpx

from jointedi_agents.serve.protocol import CHECK_PATH
from jointedi_agents.serve.settings import ServeCallerSettings
from jointedi_agents.service.tls import refuse_cleartext, tls_context
from jointedi_core.errors import JointEDIError


def diagnose_serve(settings: ServeCallerSettings) -> str:
    """What is well. Raises JointEDIError with the fix for what is not."""
    name, headers = f"`serve` at {settings.serve_url}", {}
    try:
        url = httpx.URL(settings.serve_url or "")
        if settings.serve_token:
            if url.scheme == "http":
                refuse_cleartext("The serve token", url.host, "use https://", allowed=settings.allow_cleartext)
            headers["Authorization"] = f"Bearer {settings.serve_token.get_secret_value()}"
        with httpx.Client(
            base_url=url, headers=headers, verify=tls_context(settings.serve_ca), trust_env=False
        ) as http:
            # An empty batch suits any layout.
            checked, ready = http.post(CHECK_PATH, json=[]), http.get("/ready")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        fix = "start `jointedi serve`, or check --serve-url and --serve-ca"
        raise JointEDIError(f"{name} does not answer ({type(error).__name__}); {fix}.") from None
    if checked.status_code == 401:
        raise JointEDIError(f"{name} refuses the token; set JOINTEDI_SERVE_TOKEN to its own.")
    if 503 in (checked.status_code, ready.status_code):
        raise JointEDIError(f"{name} is full or not ready; check its worker, or run more of it.")
    if not checked.is_success or b'"flags"' not in checked.content:
        raise JointEDIError(f"{name} is something else (HTTP {checked.status_code}); check --serve-url.")
    return f"{settings.serve_url} is ready, and takes checks"
