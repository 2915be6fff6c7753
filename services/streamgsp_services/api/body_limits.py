"""Refuses a request's body by its size and nesting, before anything parses it."""

import json
import re
from itertools import accumulate

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from streamgsp.config.yaml_file import MAX_DEPTH

MAX_BODY_BYTES = 2**16
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}


class BodyLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        size = int(request.headers.get("content-length", 0))
        if size > MAX_BODY_BYTES or "transfer-encoding" in request.headers:
            detail = f"A request needs a Content-Length of at most {MAX_BODY_BYTES} bytes."
            return await JSONResponse({"detail": detail}, 413)(scope, receive, send)
        try:
            body = await request.body()
        except ClientDisconnect:
            return None
        if _depth(body) > MAX_DEPTH:
            detail = f"The body is nested more than {MAX_DEPTH} deep. See /openapi.json."
            return await JSONResponse({"detail": detail}, 422)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send)


def _depth(body: bytes) -> int:
    structure = _STRING.sub("", body.decode(json.detect_encoding(body), "replace"))
    return max(accumulate(_STEPS.get(character, 0) for character in structure), default=0)
