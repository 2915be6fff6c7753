"""Measures over intervals, and over whole recordings, on one fixed graph."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from streamgsp.arrays import Floats
from streamgsp.batch.events import Event
from streamgsp.batch.tape import windows
from streamgsp.graph import Graph
from streamgsp.graph.sampling import fill_harmonically
from streamgsp.graph.signals import as_rows, over_axes
from streamgsp.graph.weights import with_weak_ties
from streamgsp.learning import learn_weights
from streamgsp.learning.moments import Moments
from streamgsp.status import Status

MODES = 8
WINDOW_VALUES = 2**18
_NO_MEASURES = ("end", "index", "model", "step", "modes", "graph", "baseline_model")

type Row = dict[str, Any]


def graph_of(moments: Sequence[Moments], method: str) -> Graph:
    """One graph for these recordings, in which each counts alike whatever its amplitude."""
    usable = [m for m in moments if np.trace(m.covariance) > 0]
    weights = np.zeros_like(moments[0].covariance)
    if usable:
        pairs = np.sum([np.outer(m.seen, m.seen) for m in usable], axis=0)
        total = sum(m.covariance * m.seen.sum() / np.trace(m.covariance) for m in usable)
        seen = np.ix_(*[np.flatnonzero(pairs.diagonal())] * 2)
        if (learned := learn_weights((total / pairs.clip(1))[seen], method)) is not None:
            weights[seen] = learned
    return Graph(with_weak_ties(weights)[0])


def on_graph(graph: Graph, power: Floats) -> Row:
    """From the mean power in each mode."""
    lowest = {f"mode_{k}": value for k, value in enumerate(power[:MODES])}
    return {"rms": np.sqrt(power.mean()), "smoothness": power @ graph.eigenvalues} | lowest


def measure(path: Path, graph: Graph, spans: Sequence[Event]) -> tuple[list[Row], Floats]:
    """A row for each span, from a file of results. Also the whole recording's mean of xxᵀ."""
    starts, stops = np.array([(span.time, span.time + span.duration) for span in spans]).T
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        for variable in file.variables.values():  # by default each would hold on to 64 MB
            variable.set_var_chunk_cache(WINDOW_VALUES)
        sums: dict[str, Floats] = {}
        products, count = np.zeros_like(graph.weights), 0
        for span, _ in windows(len(file["time"]), WINDOW_VALUES // len(graph)):
            given = file["velocity" if "velocity" in file.variables else "signal"][span]
            signals = np.nan_to_num(fill_harmonically(graph, given))
            usable = np.isfinite(given).reshape(len(given), -1).any(axis=1)
            each_axis = as_rows(signals)
            products += each_axis.T @ each_axis
            count += usable.sum()
            columns = {
                "samples": np.ones(len(given)),
                "valid_fraction": np.mean(file["status"][span] == Status.MEASURED, axis=1),
                "usable": usable,
                "power": over_axes(graph.gft(signals) ** 2),
            }
            if "reward" in file.variables:
                columns["feedback_valid"] = valid = file["valid"][span]
                columns["feedback_value"] = np.nan_to_num(file["value"][span]) * valid
                columns["feedback_reward"] = file["reward"][span]
            _add(sums, columns, file["time"][span], starts, stops)
        with np.errstate(invalid="ignore"):
            table = {
                "seconds": sums["samples"] / file.rate,
                "valid_fraction": np.nan_to_num(sums["valid_fraction"] / sums["samples"]),
            }
            rest = dict(_feedback(sums)) | dict(_of_windows(file, starts, stops))
            powers = sums["power"] / sums["usable"][:, None]
    rows = [
        {name: column[i] for name, column in table.items()}
        | on_graph(graph, power)
        | {name: column[i] for name, column in rest.items()}
        for i, power in enumerate(powers)
    ]
    return rows, products / max(count, 1)


def _add(
    sums: dict[str, Floats], columns: dict[str, Any], times: Floats, starts: Floats, stops: Floats
) -> None:
    """Add to each span's sums the rows whose time lies in it."""
    order = np.argsort(times, stable=True)
    firsts, ends = times[order].searchsorted(np.array([starts, stops]) - 1e-9)
    for name, rows in columns.items():
        totals = np.cumulative_sum(rows[order], axis=0, dtype=float, include_initial=True)
        sums[name] = sums.get(name, 0) + totals[ends] - totals[firsts]


def _feedback(sums: dict[str, Floats]) -> Iterator[tuple[str, Floats]]:
    if "feedback_valid" in sums:
        yield "feedback_valid", sums["feedback_valid"] / sums["samples"]
        for name in ("feedback_value", "feedback_reward"):
            yield name, sums[name] / sums["feedback_valid"]


def _of_windows(file: Any, starts: Floats, stops: Floats) -> Iterator[tuple[str, Floats]]:
    """The mean of each number that the windows which end in a span have reported."""
    for topic, group in file.groups.items():
        for name, variable in group.variables.items() if "step" in group.variables else ():
            if (
                variable.dimensions == ("window",)
                and variable.dtype != str
                and name not in _NO_MEASURES
            ):
                values, sums = variable[:], dict[str, Floats]()
                known = np.isfinite(values)
                _add(
                    sums,
                    {"total": np.where(known, values, 0), "count": known},
                    group["end"][:],
                    starts,
                    stops,
                )
                yield f"{topic}_{name}", sums["total"] / sums["count"]
