"""Keeping other sites away from the desk."""

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from jointedi_agents.review.settings import ReviewSettings
from jointedi_agents.service.serving import refusal
from jointedi_agents.service.tls import is_loopback

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(settings: ReviewSettings) -> Middleware:
    names = {name.lower() for name in (settings.host, *settings.allowed_host)}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.host.lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # Another site can point a name of its own at this machine.
        if not (is_loopback(name) or name in names):
            return refusal(403, "this page is not served under that name; add it with --allowed-host")
        if request.path.startswith("/api/"):
            if request.headers.get("Origin", f"://{host}").lower().partition("://")[2] != host:
                return refusal(403, "the request comes from another site")
            # A form on another site cannot send this type.
            if request.content_type != "application/json":
                return refusal(415, "send application/json")
        return await handler(request)

    return check
