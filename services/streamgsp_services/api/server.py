"""Opens the ports, and runs the ZeroMQ proxy and the web server."""

import asyncio
import os
import socket
import threading

import uvicorn
import zmq

from streamgsp.errors import InputError
from streamgsp_services.api.app import create_app
from streamgsp_services.api.backend import Backend
from streamgsp_services.api.relay import RESULTS, Relay
from streamgsp_services.jobs import ApiJob
from streamgsp_services.link import SUPERVISOR

HOST = "127.0.0.1"


def main(job: ApiJob) -> None:
    # zmq.asyncio cannot run on the loop that Windows gets by default.
    asyncio.run(_serve(job), loop_factory=asyncio.SelectorEventLoop)


async def _serve(job: ApiJob) -> None:
    backend = Backend(job.hub)
    try:
        listener = _listen(job.server["port"])
        zmq_port, results_port = _start_proxy(job.server["zmq_port"])
    except InputError as error:
        await backend.tell(SUPERVISOR, "failed", reason=str(error))
        await asyncio.sleep(1)  # for the supervisor to hear it before it sees the exit
        return
    relay = Relay()
    settings = uvicorn.Config(
        create_app(backend, relay),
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
        await uvicorn.Server(settings).serve([listener])
        for helper in helpers:
            helper.cancel()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port), backlog=1024)
    except OSError as error:
        raise _cannot_listen("HTTP", port, error.errno, "--port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_proxy(port: int) -> tuple[int, int]:
    """Returns the ports for subscribers and for workers. No result passes through Python."""
    context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
    workers, subscribers = context.socket(zmq.XSUB), context.socket(zmq.XPUB)
    subscribers.maxmsgsize = 2**12  # they send nothing but subscriptions
    try:
        subscribers.bind(f"tcp://{HOST}:{port}")
    except zmq.ZMQError as error:
        raise _cannot_listen("ZeroMQ", port, error.errno, "--zmq-port") from None
    port = int(subscribers.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
    subscribers.bind(RESULTS)
    results_port = workers.bind_to_random_port(f"tcp://{HOST}")
    threading.Thread(target=zmq.proxy, args=(workers, subscribers), daemon=True).start()
    return port, results_port


def _cannot_listen(protocol: str, port: int, errno: int | None, option: str) -> InputError:
    return InputError(
        f"Cannot serve {protocol} on port {port}: {os.strerror(errno or 0)}. "
        f"Stop the program that has it, or choose another with {option}."
    )
