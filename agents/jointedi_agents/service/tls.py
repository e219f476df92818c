"""Keeping credentials off the wire."""

import ipaddress
import ssl
from pathlib import Path

from jointedi_core.errors import JointEDIError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refuse_cleartext(secret: str, host: str, fix: str, *, allowed: bool) -> None:
    if not (allowed or is_loopback(host)):
        raise JointEDIError(f"{secret} would travel in clear; {fix}, or pass --allow-cleartext on a network you trust.")


def why_no_answer(error: BaseException) -> str:
    """Never the error's own message, which may quote a URL."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    return "its certificate is not trusted" if cause else type(error).__name__


def tls_context(
    ca: Path | None = None, cert: Path | None = None, key: Path | None = None, *, server: bool = False
) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH if server else ssl.Purpose.SERVER_AUTH, cafile=ca)
        if cert:
            # An empty password makes a locked key an error, not a prompt.
            context.load_cert_chain(cert, key, password="")
    except OSError as error:
        files = ", ".join(str(path) for path in (ca, cert, key) if path)
        raise JointEDIError(
            f"Cannot use {files} for TLS ({error.strerror}); give readable, unlocked PEM files."
        ) from None
    return context
