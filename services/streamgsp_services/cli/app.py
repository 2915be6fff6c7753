"""The commands and their options. Each imports what it needs, so that --help is quick."""

import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from streamgsp.errors import InputError
from streamgsp_services.cli.case import Load, Visit, case
from streamgsp_services.cli.keys import keys
from streamgsp_services.cli.learn import learn
from streamgsp_services.cli.options import load_config
from streamgsp_services.cli.process import process
from streamgsp_services.cli.report import report
from streamgsp_services.cli.sources import Kind, replay, simulate
from streamgsp_services.cli.spare import spare
from streamgsp_services.cli.train import train
from streamgsp_services.logs import printable, start_logging

app = typer.Typer(
    help="Real-time graph signal processing for EEG and motion capture.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ConfigFile = Annotated[Path | None, Argument(help="A YAML file.", metavar="[CONFIG]")]
Port = Annotated[int | None, Option(min=0, max=65535, help="For HTTP.  [default: 8000]")]
ZmqPort = Annotated[int | None, Option(min=0, max=65535, help="For ZeroMQ.  [default: 5556]")]


def run_app() -> None:
    start_logging()
    if isinstance(sys.stdout, TextIOWrapper):  # a stream's name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {printable(str(error))}")


@app.command()
def demo(
    kind: Annotated[Kind, Argument()] = "eeg", port: Port = None, zmq_port: ZmqPort = None
) -> None:
    """Run a simulator and the service together, on this machine only."""
    from streamgsp.io.loopback import confine_lsl

    confine_lsl()
    from streamgsp_services.cli.serve import serve_demo

    serve_demo(kind, port, zmq_port)


@app.command()
def run(
    config: ConfigFile = None,
    stream: Annotated[list[str] | None, Option(help="Take this stream. May be repeated.")] = None,
    record: Annotated[Path | None, Option(help="Record into this folder.", metavar="DIR")] = None,
    participant: Annotated[str | None, Option(help="The first case's code.")] = None,
    visit: Visit = None,
    load: Load = False,
    port: Port = None,
    zmq_port: ZmqPort = None,
    host: Annotated[str | None, Option(help="The address to serve.  [default: 127.0.0.1]")] = None,
    keys: Annotated[Path | None, Option(help="Made by `streamgsp keys`.", metavar="DIR")] = None,
    certificate: Annotated[Path | None, Option(help="For TLS, in PEM.")] = None,
    certificate_key: Annotated[Path | None, Option(help="The certificate's key.")] = None,
) -> None:
    """Run the service. With no selection, it takes this machine's EEG and motion streams."""
    settings = load_config(config).selecting(stream or [])
    server = settings.server.overridden(
        host=host, keys=keys, certificate=certificate, certificate_key=certificate_key
    )
    server.check()
    settings = settings.model_copy(update={"server": server}).updated(
        record={"folder": str(record), "at_start": True} if record else {},
        case={"participant": participant, "visit": visit, "load": load or None},
    )
    from streamgsp_services.cli.serve import serve

    serve(settings, port, zmq_port)


@app.command()
def streams(config: ConfigFile = None) -> None:
    """List the LSL streams in reach, and what `run` would make of each."""
    settings = load_config(config)
    from streamgsp_services.cli.streams import list_streams

    list_streams(settings)


app.command()(case)
app.command()(keys)
app.command()(simulate)
app.command()(replay)
app.command()(learn)
app.command()(process)
app.command()(report)
app.command()(spare)
app.command()(train)
