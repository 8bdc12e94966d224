"""Says who is asking, keeps everyone else out, and keeps pages from loading anything remote."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from truerate.app.api.team import Roster
from truerate.app.studio.address import Address

# All that a reviewer's link reaches, beside /static. Any other address is the owner's alone.
FOR_REVIEWERS = {
    ("GET", "/label"),
    ("POST", "/label"),
    ("POST", "/label/undo"),
    ("POST", "/label/unskip"),
}
_HEADERS = {
    # Plots and range bars carry inline styles. A style can fetch nothing under this policy.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NO_KEY = (
    "Open the whole link that you were given, with its token. If it no longer works, ask the "
    "project's owner for a new one. The owner's is the address that `truerate studio` printed, and "
    "each start makes a new one."
)


@dataclass(frozen=True)
class Guard:
    """A token comes once in the address, and sets a cookie from which it cannot be worked out.

    A request that gets through has `state.invited`: a reviewer's name, or None for the owner.
    """

    app: ASGIApp
    address: Address
    owners_token: str
    holder_of: Callable[[str], str | None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, cookie_name = Request(scope), f"truerate-{self.address.port}"
        token = request.query_params.get("token")
        cookie = Roster.cookie_for(token) if token else request.cookies.get(cookie_name, "")
        refusal = self._foreign(request, bool(token)) or self._admit(request, cookie)
        sets_cookie = token and not (refusal and refusal.status_code == 403)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # Trace text must not stay behind in the browser's cache.
                headers["Cache-Control"] = "no-cache" if _is_static(request) else "no-store"
                if sets_cookie:
                    flags = "Path=/; HttpOnly; SameSite=Strict" + "; Secure" * self._by_tls(request)
                    headers.append("Set-Cookie", f"{cookie_name}={cookie}; {flags}")
            await send(message)

        await (refusal or self.app)(scope, receive, send_with_headers)

    def _foreign(self, request: Request, has_token: bool) -> Response | None:
        origins = self.address.origins(request.headers.get("host", ""), request.scope["server"][0])
        if not origins:
            return _refused(
                "The studio answers only at the address that `truerate studio` printed. "
                "Behind a proxy, start it with --url."
            )
        # A page on another port of this host counts as the same site, so it sends the cookie.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        origin = request.headers.get("origin")
        if (origin is not None and origin not in origins) or (from_elsewhere and not has_token):
            return _refused("The studio takes no request from another site.")
        return None

    def _admit(self, request: Request, cookie: str) -> Response | None:
        owners = Roster.cookie_for(self.owners_token)
        if secrets.compare_digest(cookie.encode(), owners.encode()):
            request.state.invited = None
            return None
        if not (invited := self.holder_of(cookie)):
            return _refused(_NO_KEY)
        request.state.invited = invited
        asked = (request.method, request.scope["path"])
        if asked == ("GET", "/"):
            return RedirectResponse("/label", 303)
        if asked in FOR_REVIEWERS or _is_static(request):
            return None
        return _refused("Your link is for labelling, which is at /label.")

    def _by_tls(self, request: Request) -> bool:
        """A Secure cookie is never sent over plain HTTP, so only the proxy's visitors get one."""
        proxied = request.headers.get("x-forwarded-proto") == "https"
        return proxied or self.address.public == f"https://{request.headers['host'].lower()}"


def _is_static(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/static/"))


def _refused(why: str) -> Response:
    return PlainTextResponse(why, 403)


def is_at_this_machine(request: Request) -> bool:
    """Whoever names a model's address is sent this machine's key for that provider."""
    hosts = (request.client.host if request.client else "", request.url.hostname or "")
    with suppress(ValueError):
        is_loopback = all(one == "localhost" or ip_address(one).is_loopback for one in hosts)
        return is_loopback and {"forwarded", "x-forwarded-for"}.isdisjoint(request.headers)
    return False
