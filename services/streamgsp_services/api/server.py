"""Opens the ports, and runs the ZeroMQ proxy and the web server."""

import asyncio
import errno
import logging
import os
import socket
import ssl
import sys
from pathlib import Path

import uvicorn
import zmq

from streamgsp.config.server import ServerConfig
from streamgsp.errors import InputError
from streamgsp.io.keys import read_token
from streamgsp_services.api.app import create_app
from streamgsp_services.api.backend import Backend
from streamgsp_services.api.connection import Connection
from streamgsp_services.api.guard import Guard
from streamgsp_services.api.proxy import start_proxy
from streamgsp_services.api.relay import Relay
from streamgsp_services.jobs import ApiJob
from streamgsp_services.link import SUPERVISOR

SEND_BUFFER_BYTES = 2**18
"""Left to itself, the kernel holds 4 MB of stale results for each stalled client."""
OPEN_FILES = 1024


def main(job: ApiJob) -> None:
    _allow_open_files()
    # zmq.asyncio cannot run on the loop that Windows gets by default.
    asyncio.run(_serve(job), loop_factory=asyncio.SelectorEventLoop)


async def _serve(job: ApiJob) -> None:
    backend, server = Backend(job.hub), ServerConfig.model_validate(job.server)
    try:
        server.check()
        token = read_token(Path(server.keys)) if server.keys else None
        tls = _tls(server.certificate, server.certificate_key) if server.certificate else None
        listener = _listen(server)
        zmq_port, results_port = _start_proxy(server)
    except InputError as error:
        await backend.tell(SUPERVISOR, "failed", reason=str(error))
        await asyncio.sleep(1)  # for the supervisor to hear it before it sees the exit
        return
    relay = Relay()
    settings = uvicorn.Config(
        Guard(create_app(backend, relay), server, token),
        ssl_context_factory=(lambda *_: tls) if tls else None,
        ws=Connection,
        log_config=None,
        access_log=False,
        lifespan="off",
        proxy_headers=False,
        ws_per_message_deflate=False,  # floats do not compress, and it costs six times the send
        ws_max_size=2**12,  # clients have nothing to say
        timeout_graceful_shutdown=0,  # a stalled client would hold it up for ever
    )
    port = listener.getsockname()[1]
    await backend.tell(
        SUPERVISOR, "listening", port=port, zmq_port=zmq_port, results_port=results_port
    )
    async with asyncio.TaskGroup() as tasks:
        helpers = [tasks.create_task(work) for work in (backend.run(), relay.run())]
        web = uvicorn.Server(settings)
        # It calls the clients that a stop cuts off an error.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not web.should_exit)
        await web.serve([listener])
        for helper in helpers:
            helper.cancel()


def _allow_open_files() -> None:
    """macOS starts at 256, fewer than the clients that are let in."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < OPEN_FILES <= hard:
            resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, hard))


def _tls(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.num_tickets = 0  # a threaded client that reads one as it writes can lose its request
    try:
        context.load_cert_chain(certificate, key, password="")  # nobody is there to be asked
    except OSError:
        raise InputError(
            f"Cannot use the certificate {certificate} with the key in {key or 'that file'}. Give "
            "a PEM file to --certificate, and its key, with no password, to --certificate-key."
        ) from None
    return context


def _listen(server: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
    try:
        listener = socket.create_server((server.host, server.port), family=family, backlog=1024)
    except OSError as error:
        raise _cannot_listen("HTTP", server.host, server.port, error.errno, "--port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    return listener


def _start_proxy(server: ServerConfig) -> tuple[int, int]:
    try:
        return start_proxy(server)
    except zmq.ZMQError as error:
        raise _cannot_listen(
            "ZeroMQ", server.host, server.zmq_port, error.errno, "--zmq-port"
        ) from None


def _cannot_listen(
    protocol: str, host: str, port: int, code: int | None, option: str
) -> InputError:
    if code in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
        return InputError(f"This machine has no address {host}. Give --host one that it has.")
    return InputError(
        f"Cannot serve {protocol} on port {port}: {os.strerror(code or 0)}. "
        f"Stop the program that has it, or choose another with {option}."
    )
