"""The graph Fourier transform, smoothness and the graph filter."""

from typing import ClassVar

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.commands import Command, SetFilter
from streamgsp.config import FilterConfig
from streamgsp.graph.signals import as_rows
from streamgsp.jit import kernel
from streamgsp.numerics.gaussian import Conditional
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context

SHORT_BLOCK = 48
"""Rows up to which one pass over the basis beats BLAS."""


class Transform(Stage):
    """Reads `signal`, or for markers `velocity`. Nodes without a value are filled harmonically."""

    topics: ClassVar = {name: (name, "coverage") for name in ("gft", "smoothness", "filtered")}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._is_eeg = context.stream.kind == "eeg"
        self._kept = context.config.graph.modes
        self._model = -1

    def apply(self, command: Command) -> None:
        if isinstance(command, SetFilter):
            self.context.set_filter(FilterConfig(kind=command.kind, **command.parameters))

    def _prepare(self) -> None:
        graph, graph_filter = self.context.graph, self.context.filter
        self._model = self.context.model
        self._modes = np.ascontiguousarray(graph.basis.T)
        self._eigenvalues = np.array(graph.eigenvalues)
        self._gains = graph.gains(graph_filter.kind, **graph_filter.parameters)
        self._synthesis = self._modes * self._gains[:, None]
        self._harmonic = Conditional.harmonic(graph.laplacian)

    def process(self, block: Block) -> None:
        if self._model != self.context.model:
            self._prepare()
        rows = block.signal if self._is_eeg else np.ascontiguousarray(as_rows(block.velocity))
        if not block.complete:
            rows = rows.copy()
            self._harmonic.fill(rows, np.isnan(rows))
        block.rows = rows
        if len(rows) <= SHORT_BLOCK:
            gft, filtered, smoothness = (
                np.empty(rows.shape),
                np.zeros(rows.shape),
                np.zeros(len(rows)),
            )
            _transform(rows, self._modes, self._eigenvalues, self._gains, gft, filtered, smoothness)
        else:
            gft = rows @ self._modes.T
            filtered, smoothness = gft @ self._synthesis, np.empty(len(rows))
            _energies(gft, self._eigenvalues, smoothness)
        if not self._is_eeg:
            gft, filtered = (x.reshape(-1, 3, x.shape[1]).swapaxes(1, 2) for x in (gft, filtered))
            smoothness = smoothness.reshape(-1, 3).sum(axis=1)
        block.gft = gft[:, : self._kept] if self._kept else gft
        block.filtered, block.smoothness = filtered, smoothness


@kernel
def _energies(gft: Floats, eigenvalues: Floats, smoothness: Floats) -> None:
    for t in range(len(gft)):
        total = 0.0
        for k in range(len(eigenvalues)):
            total += eigenvalues[k] * gft[t, k] ** 2
        smoothness[t] = total


@kernel
def _transform(
    rows: Floats,
    modes: Floats,
    eigenvalues: Floats,
    gains: Floats,
    gft: Floats,
    filtered: Floats,
    smoothness: Floats,
) -> None:
    """Analysis and synthesis in one pass over the basis.

    A worker that has just woken finds its cache cold, so reading the basis is most of the
    cost. BLAS would read it twice and copy it twice.
    """
    n = len(modes)
    for k in range(0, n, 4):
        # Past the last mode, that one is repeated with no weight.
        k1, k2, k3 = min(k + 1, n - 1), min(k + 2, n - 1), min(k + 3, n - 1)
        for t in range(len(rows)):
            a = b = c = d = 0.0
            for i in range(n):
                x = rows[t, i]
                a += modes[k, i] * x
                b += modes[k1, i] * x
                c += modes[k2, i] * x
                d += modes[k3, i] * x
            gft[t, k3], gft[t, k2], gft[t, k1], gft[t, k] = d, c, b, a
            b, c, d = b * (k1 > k), c * (k2 > k1), d * (k3 > k2)
            smoothness[t] += (
                eigenvalues[k] * a * a
                + eigenvalues[k1] * b * b
                + eigenvalues[k2] * c * c
                + eigenvalues[k3] * d * d
            )
            a, b, c, d = a * gains[k], b * gains[k1], c * gains[k2], d * gains[k3]
            for i in range(n):
                filtered[t, i] += (
                    a * modes[k, i] + b * modes[k1, i] + c * modes[k2, i] + d * modes[k3, i]
                )
