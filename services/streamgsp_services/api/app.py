"""The routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from msgspec import Raw
from prometheus_client import CONTENT_TYPE_LATEST

from streamgsp.commands import COMMANDS, Command, Mark, Protocol, SetFilter
from streamgsp.config.schema import explain
from streamgsp.errors import suggest
from streamgsp.io.wire import pack_json
from streamgsp_services.api import health
from streamgsp_services.api.backend import Backend
from streamgsp_services.api.body_limits import BodyLimits
from streamgsp_services.api.relay import Relay
from streamgsp_services.api.session import session_routes
from streamgsp_services.api.sockets import serve_client

STATIC = Path(__file__).with_name("static")
PAGE_POLICY = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'"
    )
}


class Json(Response):
    """Takes arrays, and writes NaN as null."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return pack_json(content)


def _explain_body(errors: list[Any]) -> str:
    first = errors[0]
    if first["type"].startswith("union_tag"):
        name = first["input"].get("command", "")
        return f"The key 'command' is {name!r}. {suggest(str(name), COMMANDS)}"
    if first["type"] == "json_invalid" or (
        len(first["loc"]) == 1 and not isinstance(first["input"], dict)
    ):
        return "The body is no JSON object. Send one, with `Content-Type: application/json`."
    return explain([error | {"loc": error["loc"][1:]} for error in errors])


def create_app(backend: Backend, relay: Relay) -> FastAPI:
    # FastAPI's own pages of documentation would fetch scripts from the internet.
    app = FastAPI(title="streamgsp", version=version("streamgsp"), docs_url=None, redoc_url=None)
    app.add_middleware(BodyLimits)
    app.include_router(session_routes(backend))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(RequestValidationError)
    async def in_one_line(_: Request, error: RequestValidationError) -> Json:
        return Json({"detail": _explain_body(list(error.errors()))}, 422)

    async def send(name: str, command: Command) -> Json:
        return Json(await backend.ask_worker(name, "command", command=command.model_dump()))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html", headers=PAGE_POLICY)

    @app.get("/health")
    async def get_health() -> Json:
        """Status 200 while every stream that was taken is running, and 503 otherwise."""
        overview = await backend.overview()
        problems = health.problems(overview)
        status = "degraded" if problems else "ok"
        body = {"status": status, "problems": problems, "processes": overview["processes"]}
        return Json(body, 503 if problems else 200)

    @app.get("/metrics")
    async def get_metrics() -> Response:
        """For Prometheus."""
        text = health.metrics(await backend.overview(), relay.clients)
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    @app.get("/api/streams")
    async def get_streams() -> Json:
        """Every stream in reach, and what became of it."""
        return Json((await backend.overview())["streams"])

    @app.get("/api/streams/{name}")
    async def get_stream(name: str) -> Json:
        return Json(await backend.stream(name))

    @app.get("/api/streams/{name}/graph")
    async def get_graph(name: str) -> Json:
        """The graph and the filter in force, as in a `graph` message."""
        return Json(await backend.ask_worker(name, "graph"))

    @app.get("/api/streams/{name}/sensors")
    async def get_sensors(name: str) -> Json:
        return Json(await backend.ask_worker(name, "sensors"))

    @app.post("/api/streams/{name}/sensors")
    async def mark_sensor(name: str, mark: Mark) -> Json:
        """Mark a sensor bad, good or automatic."""
        return await send(name, mark)

    @app.post("/api/streams/{name}/filter")
    async def set_filter(name: str, graph_filter: SetFilter) -> Json:
        """Change the graph filter."""
        return await send(name, graph_filter)

    @app.post("/api/streams/{name}/protocol")
    async def steer_protocol(name: str, protocol: Protocol) -> Json:
        """Start, pause, skip or stop a neurofeedback protocol, or repeat its baseline."""
        return await send(name, protocol)

    @app.post("/api/streams/{name}/commands")
    async def post_command(
        name: str, command: Annotated[Command, Body(discriminator="command")]
    ) -> Json:
        """Any command. The reply names the index of the first sample that it applies to."""
        return await send(name, command)

    @app.get("/api/streams/{name}/journal")
    async def get_journal(name: str) -> Json:
        """With the samples, enough for `Pipeline` to give the same results again."""
        return Json(await backend.ask_worker(name, "journal"))

    @app.get("/api/streams/{name}/history")
    async def get_history(
        name: str,
        topic: Annotated[str, Query(pattern=r"^[a-z_]{1,64}$")],
        after: Annotated[int, Query(ge=0, lt=2**48)] = 0,
    ) -> Json:
        """This case's earlier messages of a topic that is not per sample. Go on from `next`."""
        page = await backend.ask_worker(name, "history", topic=topic, after=after)
        return Json({"messages": list(map(Raw, page.pop("lines").splitlines()))} | page)

    @app.websocket("/ws/{name}")
    async def results(
        socket: WebSocket,
        name: str,
        topics: str = "signal,gft,smoothness,filtered,graph,events",
        format: str = "json",
    ) -> None:
        wanted = {topic.strip() for topic in topics.split(",")} - {""}
        await serve_client(socket, name, wanted, format, backend, relay)

    return app
