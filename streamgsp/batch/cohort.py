"""Many files: in parallel, and then in one table."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from hashlib import sha256
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.batch.job import Progress, run
from streamgsp.batch.measures import Row, graph_of, on_graph
from streamgsp.batch.plan import SUMMARY, Job, Measured
from streamgsp.batch.tables import write_table
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.layout.labels import bare
from streamgsp.learning.moments import Moments

type Outcome = tuple[Job, str | None]
"""A job, and why it failed."""

HEADINGS = ("file", "results", "error", "stream", "graph", "sensors", "poor_sensors")

log = logging.getLogger(__name__)


def attempt(job: Job, progress: Progress = lambda _: None) -> str | None:
    try:
        run(job, progress)
    except InputError as error:
        return str(error)
    except Exception as error:  # one file must not end the others
        log.debug("%s failed", job.path, exc_info=True)
        return f"{type(error).__name__}: {error}"
    return None


def on_executor(jobs: Sequence[Job], executor: Executor) -> Iterator[Outcome]:
    futures = {executor.submit(attempt, job): job for job in jobs}
    for future in as_completed(futures):
        if isinstance(error := future.exception(), BrokenExecutor):
            raise error
        yield futures[future], f"Its worker failed: {error!r}" if error else future.result()


def on_cores(
    jobs: Sequence[Job], workers: int, setup: Callable[[], None] | None = None
) -> Iterator[Outcome]:
    """A reader that crashes takes the pool along, so the jobs then at work run again alone."""
    waiting = list(jobs)
    while waiting:
        pool = ProcessPoolExecutor(min(workers, len(waiting)), get_context("spawn"), setup)
        try:
            for job, error in on_executor(waiting[:], pool):
                waiting.remove(job)
                yield job, error
        except BrokenExecutor:
            if len(jobs) == 1:
                yield waiting.pop(), "Its process died. The file is damaged, or memory ran out."
            for job in waiting[: workers + 1]:
                waiting.remove(job)
                yield from on_cores([job], 1, setup)
        finally:
            pool.kill_workers()


def on_cluster(jobs: Sequence[Job], address: str) -> Iterator[Outcome]:
    """Dask gives a dead worker's jobs to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install streamgsp[cluster].") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        yield from on_executor(jobs, client.get_executor(pure=False))


def check_outputs(jobs: Sequence[Job]) -> None:
    """Nothing but earlier results may be replaced."""
    summary, folders = jobs[0].out / SUMMARY, {job.folder.resolve() for job in jobs}
    for job in jobs:
        if folders.intersection(job.path.resolve().parents):
            raise InputError(f"{job.path} lies where results would go. Choose another --out.")
    ours = ",".join(HEADINGS).encode("utf-8-sig")
    try:
        jobs[0].out.mkdir(parents=True, exist_ok=True)
        if summary.exists():
            with summary.open("rb") as file:
                if file.read(len(ours)) != ours:
                    raise InputError(f"{summary} is another's file. Choose another --out.")
    except OSError as error:
        raise InputError(f"Cannot write in {jobs[0].out}: {error.strerror}.") from None


def summarise(jobs: Sequence[Job], errors: dict[Path, str]) -> Path:
    """One row for each stream, and for each file that failed."""
    rows: list[Row] = []
    montages: dict[tuple[str, ...], list[tuple[Row, Measured]]] = {}
    for job in jobs:
        if job.path in errors:
            rows.append({"file": str(job.path), "error": errors[job.path]})
        for stream in job.results() or ():
            rows.append({"file": str(job.path), "results": job.folder.name, "stream": stream.name})
            rows[-1] |= {"sensors": len(stream.sensors), "poor_sensors": " ".join(stream.poor)}
            key = stream.kind, *sorted(_sites(stream))
            montages.setdefault(key, []).append((rows[-1], stream))
    out = jobs[0].out
    with TemporaryDirectory(prefix=".summary.", dir=out) as scratch:
        for members in montages.values():
            _compare(members, Path(scratch))
        write_table(Path(scratch, SUMMARY), rows, *HEADINGS)
        for file in sorted(Path(scratch).iterdir()):
            file.replace(out / file.name)
    return out / SUMMARY


def _sites(stream: Measured) -> list[str]:
    """The labels without their case or the person's prefix, unless that makes two alike."""
    sites = [bare(sensor).rpartition(":")[2] for sensor in stream.sensors]
    return sites if len(set(sites)) == len(sites) else list(stream.sensors)


def _compare(members: list[tuple[Row, Measured]], folder: Path) -> None:
    """Fill in the rows of one montage, on the graph that they share."""
    first = members[0][1]

    def aligned(stream: Measured, matrix: list[list[float]]) -> Floats:
        order = list(map(_sites(stream).index, _sites(first)))
        return np.array(matrix)[np.ix_(order, order)]

    covariances = [aligned(stream, stream.covariance) for _, stream in members]
    moments = [Moments(each, each.diagonal() > 0, 1) for each in covariances]
    graph = Graph(first.weights or graph_of(moments, first.method).weights, first.sensors)
    name = f"graph-{sha256(graph.weights.round(6)).hexdigest()[:8]}.json"
    graph.save(folder / name)
    for row, stream in members:
        power = np.vecdot(graph.basis.T @ aligned(stream, stream.products), graph.basis.T)
        shared = on_graph(graph, power if power.any() else power + np.nan)
        row |= {"graph": name} | stream.totals | shared
