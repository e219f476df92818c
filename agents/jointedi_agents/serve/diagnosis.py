"""What `doctor` asks of a running `serve`."""

import httpx

from jointedi_agents.serve.protocol import CHECK_PATH
from jointedi_agents.serve.settings import ServeCallerSettings
from jointedi_agents.service.tls import tls_context, why_no_answer
from jointedi_agents.service.urls import checked_url
from jointedi_core.errors import JointEDIError


def diagnose_serve(settings: ServeCallerSettings) -> str:
    """Says what it found, or raises JointEDIError with the fix."""
    name, token = f"`serve` at {settings.serve_url}", settings.serve_token
    secret = "The serve token" if token else None
    url = checked_url(settings.serve_url, "--serve-url", secret=secret, allow_cleartext=settings.allow_cleartext)
    headers = {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}
    try:
        with httpx.Client(
            base_url=url, headers=headers, verify=tls_context(settings.serve_ca), trust_env=False
        ) as http:
            # An empty batch suits any layout.
            checked, ready = http.post(CHECK_PATH, json=[]), http.get("/ready")
    except httpx.HTTPError as error:
        fix = "start `jointedi serve`, or check --serve-url and --serve-ca"
        raise JointEDIError(f"{name} does not answer ({why_no_answer(error)}); {fix}.") from None
    if checked.status_code == 401:
        raise JointEDIError(f"{name} refuses the token; set JOINTEDI_SERVE_TOKEN to its own.")
    if 503 in (checked.status_code, ready.status_code):
        raise JointEDIError(f"{name} is full or not ready; check its worker, or run more of it.")
    if not checked.is_success or b'"flags"' not in checked.content:
        raise JointEDIError(f"{name} is something else (HTTP {checked.status_code}); check --serve-url.")
    return f"{settings.serve_url} is ready, and takes checks"
