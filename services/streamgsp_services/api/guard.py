"""Keeps web pages of other sites from reading or steering the service through a browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_BODY_BYTES = 2**16


class Guard:
    """A foreign Host is DNS rebinding, and a foreign Origin is a page from elsewhere."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := _refusal(Headers(scope=scope)):
            status, detail = refusal
            await JSONResponse({"detail": detail}, status)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _refusal(headers: Headers) -> tuple[int, str] | None:
    if not _is_loopback(f"//{headers.get('host', '')}"):
        return 403, "This service answers only as localhost or 127.0.0.1."
    if not _is_loopback(headers.get("origin", "//localhost")):
        return 403, "Pages from other sites and from files may not use this service."
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return 413, f"A request needs a Content-Length of at most {MAX_BODY_BYTES} bytes."
    return None


def _is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in LOOPBACK
    except ValueError:
        return False
