"""`streamgsp run` and `streamgsp demo`."""

from functools import partial
from secrets import token_hex
from typing import Any

from streamgsp.config import Config
from streamgsp.config.server import ServerConfig
from streamgsp.graph import Graph
from streamgsp.layout.montage import load_montage
from streamgsp_services.jobs import SimulatorJob
from streamgsp_services.supervisor import Supervisor

DEMOS: dict[str, dict[str, Any]] = {
    "eeg": {},
    "mocap": {"graph": {"edges": "plug_in_gait"}},
    "anesthesia": {"anesthesia": {}, "eeg": {"band": [0.5, 40]}},
    "neurofeedback": {
        "feedback": {
            "feature": {"site": "P4"},
            "threshold": {"percentile": 50, "update": False},
            "blocks": [
                {"phase": "baseline", "seconds": 20},
                {"phase": "training", "seconds": 30, "times": 8, "rest": 3},
                {"phase": "transfer", "seconds": 30},
            ],
            "autostart": True,
            "lsl": True,
        }
    },
}


def serve(
    config: Config, port: int | None, zmq_port: int | None, simulator: SimulatorJob | None = None
) -> None:
    _check_files(config)
    if any(s.feedback and s.feedback.control.donor for s in (config, *config.streams)):
        from streamgsp.offline.donors import with_donors  # loads the whole pipeline

        config = with_donors(config)
    server = config.server.overridden(port=port, zmq_port=zmq_port)
    announce = partial(_announce, server)
    Supervisor(config.model_copy(update={"server": server}), announce, simulator).run()


def serve_demo(kind: str, port: int | None, zmq_port: int | None) -> None:
    # Its own source id keeps the demo apart from every other stream on the machine.
    simulator = SimulatorJob(kind, f"demo-{kind}", f"streamgsp-demo-{token_hex(4)}")
    entry = {"name": simulator.name, "source_id": simulator.source_id}
    config = Config.of({"streams": [entry], **DEMOS[kind]})
    serve(config, port, zmq_port, simulator)


def _check_files(config: Config) -> None:
    """A wrong path should show now, not when the participant is ready."""
    for entry in (None, *config.streams):
        if file := config.narrowed(entry).graph.file:
            Graph.load(file)
        if entry and entry.montage:
            load_montage(entry.montage)


def _announce(server: ServerConfig, port: int, zmq_port: int) -> None:
    page, results = server.addresses(port, zmq_port)
    print(f"Dashboard: {page}")
    print(f"ZeroMQ:    {results}")
    print("Ctrl-C stops the service.", flush=True)
