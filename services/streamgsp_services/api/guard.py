"""Stands before every route, and lets in only requests from the right place with the token."""

import socket
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from streamgsp.config.server import ServerConfig

LOOPBACK = ("localhost", "127.0.0.1", "::1")
TOKEN_PROTOCOL = "bearer."
"""Browsers cannot set a WebSocket's headers, so the token follows this in a subprotocol."""
NO_TOKEN = (
    "This needs the token. Send `Authorization: Bearer TOKEN`, or on a WebSocket the "
    f"subprotocols `streamgsp` and `{TOKEN_PROTOCOL}TOKEN`."
)


class Guard:
    """A foreign Host is DNS rebinding, and a foreign Origin is a page from elsewhere."""

    def __init__(self, app: ASGIApp, server: ServerConfig, token: str | None) -> None:
        self._app, self._remote = app, not server.is_loopback
        self._token = token
        names = [*LOOPBACK, server.host, *server.names]
        if self._remote:
            names.append(socket.gethostname())
        self._names = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        reads = scope.get("method") in ("GET", "HEAD")
        answer: ASGIApp
        if detail := self._foreign(headers):
            answer = JSONResponse({"detail": detail}, 403)
        elif self._has_token(scope, headers) or (reads and _is_page(scope["path"])):
            answer = self._app
        elif reads and scope["path"] == "/health":
            answer = self._up_or_down
        else:
            answer = JSONResponse({"detail": NO_TOKEN}, 401, {"WWW-Authenticate": "Bearer"})
        await answer(scope, receive, send)

    def _foreign(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin", "//localhost")
        name = _hostname(f"//{host}")
        if name not in self._names and not (self._remote and _is_address(name)):
            return "This service does not answer under that name. Use its IP address."
        if _hostname(origin) not in LOOPBACK and origin not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return "Pages from other sites and from files may not use this service."
        return None

    def _has_token(self, scope: Scope, headers: Headers) -> bool:
        if self._token is None:
            return True
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else ""
        for protocol in scope.get("subprotocols", ()):
            if protocol.startswith(TOKEN_PROTOCOL):
                given = protocol.removeprefix(TOKEN_PROTOCOL)
        return compare_digest(given.encode(), self._token.encode())

    async def _up_or_down(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Only the status code leaves, whatever the route has to say."""
        reply: list[Message] = []

        async def keep(message: Message) -> None:
            reply.append(message)

        await self._app(scope, receive, keep)
        word, status = ("up", 200) if reply[0]["status"] == 200 else ("down", 503)
        await JSONResponse({"status": word}, status)(scope, receive, send)


def _is_page(path: str) -> bool:
    """The page's files hold no data, and it has to load before it can ask for the token."""
    return path == "/" or path.startswith("/static/")


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    """No DNS stands behind it, so it cannot be rebound."""
    try:
        return bool(ip_address(name))
    except ValueError:
        return False
