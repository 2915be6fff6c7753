"""For those who work in MNE: repair a `Raw`, learn its graph, and plot that on the head."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mne
import numpy as np

from streamgsp.batch.fif import as_raw
from streamgsp.batch.mending import Mender
from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.checks import checked_count
from streamgsp.io.files.eeg import from_raw
from streamgsp.layout import find_sensor
from streamgsp.offline import Source
from streamgsp.status import Status

type Settings = Config | Mapping[str, Any] | None


def repair_raw(raw: Any, config: Settings = None, *, two_sided: bool = False) -> Any:
    """A new `Raw`, in which bad stretches are found, repaired and annotated.

    Measured samples are unchanged. Electrodes in `info["bads"]` are repaired throughout, and leave
    that list unless they were ever unavailable.
    """
    source = _source(raw, config)
    with TemporaryDirectory() as scratch:
        mender = Mender(source.stream, source.config, Path(scratch), two_sided)
        for piece in source.pieces():
            mender.add(piece)
        mender.finish()
        lazy = as_raw(mender, source.recording, [])
        repaired = mne.io.RawArray(lazy.get_data(), lazy.info, lazy.first_samp, verbose="error")
        lost = {s.sensor for s in mender.stretches() if s.status == Status.UNAVAILABLE}
    annotations = lazy.annotations
    annotations.onset -= lazy.first_time * (annotations.orig_time is None)
    mended = {raw.ch_names[c] for i, c in enumerate(source.stream.columns[:, 0]) if i not in lost}
    repaired.info["bads"] = [name for name in raw.info["bads"] if name not in mended]
    return repaired.set_annotations(annotations, verbose="error")


def learn_graph(raw: Any, config: Settings = None) -> Graph:
    """The graph of its electrodes, from all that was measured."""
    return _source(raw, config).learned().graph


def plot_mode(graph: Graph, mode: int, info: Any, **options: Any) -> Any:
    """A Fourier mode as a topomap. `options` and the result are `mne.viz.plot_topomap`'s."""
    values = graph.basis[:, checked_count(mode, "mode", len(graph) - 1, least=0)]
    return mne.viz.plot_topomap(values, _of_nodes(graph, info), **options)


def plot_graph(graph: Graph, info: Any, axes: Any = None, show: bool = True) -> Any:
    """The edges on MNE's map of the sensors. Returns the figure."""
    from matplotlib.collections import LineCollection

    figure = mne.viz.plot_sensors(_of_nodes(graph, info), show_names=True, axes=axes, show=False)
    axes = axes or figure.axes[0]
    ends, places = np.argwhere(np.triu(graph.weights)), axes.collections[0].get_offsets()
    widths = 3 * graph.weights[*ends.T] / (graph.weights.max() or 1)
    axes.add_collection(LineCollection(places[ends], linewidths=widths, alpha=0.6, zorder=0))
    mne.viz.utils.plt_show(show)
    return figure


def _source(raw: Any, settings: Settings) -> Source:
    if not isinstance(raw, mne.io.BaseRaw):
        raise InputError(f"This takes MNE's Raw, and not {type(raw).__name__}.")
    config, recording = Config.of(settings), from_raw(raw, "raw", name := Path("The Raw"))
    entry = config.streams[0] if config.streams else None
    return Source.of(name, recording, config, entry)


def _of_nodes(graph: Graph, info: Any) -> Any:
    labels = graph.labels or [
        info["ch_names"][i] for i in mne.pick_types(info, eeg=True, exclude=[])
    ]
    picks = [find_sensor(label, tuple(info["ch_names"]), "info") for label in labels]
    if len(picks) != len(graph) or not info.get_montage():
        raise InputError("`info` must place each of the graph's nodes. Call `set_montage` first.")
    return mne.pick_info(info, picks)
