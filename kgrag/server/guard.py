"""What a request must pass before anything reads it, and the headers that every response gets."""

import socket
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgrag.server.refusal import Refusal, refused
from kgrag.settings import Serving

LARGEST_BODY = 4_000_000
_SAFETY = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class Guard:
    """ASGI middleware. The page's own files and /health hold nothing of the graph, so they need no token."""

    def __init__(self, app: ASGIApp, serving: Serving) -> None:
        self._app, self._serving = app, serving
        names = ["localhost", serving.host, *serving.allow_hosts]
        self._hosts = {name.lower() for name in names + [socket.gethostname()] * (not serving.is_private)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            _check_size(size)
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY]
            await send(message)

        try:
            self._check(scope["method"], scope["path"], Headers(scope=scope))
        except Refusal as refusal:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            return await refused(refusal, challenge)(scope, receive, send_safely)
        await self._app(scope, receive_within_limit, send_safely)
        return None

    def _check(self, method: str, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_own_name(host):
            raise Refusal(400, "The Host header does not name this server. Add the name with --allow-host.")
        # A browser sends another site's form without asking first, and answering it could cost model calls.
        is_foreign = origin and origin.partition("://")[2] != host
        if is_foreign and method == "POST" and {origin, "*"}.isdisjoint(self._serving.origins):
            raise Refusal(403, "This origin is not allowed. Add it with --allow-origin.")
        if self._serving.token and path not in ("/", "/health") and not path.startswith("/page/"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(token.encode(), self._serving.token.encode()):
                raise Refusal(401, "This server needs its token, as in: Authorization: Bearer TOKEN")
        _check_size(int(headers.get("content-length", 0)))

    def _is_own_name(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot have an address as its name."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._hosts:
                return True
            address = ip_address(name)
        except ValueError:  # an unknown name
            return False
        return address.is_loopback or not self._serving.is_private


def _check_size(size: int) -> None:
    if size > LARGEST_BODY:
        raise Refusal(413, f"The body has more than {LARGEST_BODY:,} bytes. Send it in parts.")
