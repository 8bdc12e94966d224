"""Keeps other sites and other users out, and keeps pages from loading anything remote."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port: an SSH tunnel may listen on another one.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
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


class Guard:
    """The token comes once in the address, and from then on in a cookie."""

    def __init__(self, app: ASGIApp, token: str, cookie: str) -> None:
        self._app, self._token, self._cookie = app, token, cookie

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        in_address = self._is_token(request.query_params.get("token"))
        refusal = self._refusal(request, in_address)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # Trace text must not stay behind in the browser's cache.
                static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if static else "no-store"
                if in_address and not refusal:
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection, in_address: bool) -> str | None:
        host = request.headers.get("host", "")
        if not _OWN_HOST.fullmatch(host):
            return "The studio answers only at the address that `truerate studio` printed."
        # A page on another loopback port counts as the same site, so its requests get the cookie.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}" or (
            from_elsewhere and not in_address
        ):
            return "The studio takes no request from another site."
        if not (in_address or self._is_token(request.cookies.get(self._cookie))):
            return (
                "Open the whole address that `truerate studio` printed, with its token. "
                "Each start makes a new one."
            )
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self._token.encode())
