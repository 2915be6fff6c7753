"""The graph Fourier transform, smoothness and the graph filter."""

from typing import ClassVar

import numpy as np

from streamgsp.commands import Command, SetFilter
from streamgsp.config import FilterConfig
from streamgsp.gaussian import Conditional
from streamgsp.learning.moments import as_rows
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context


class Transform(Stage):
    """Reads `signal`, or for markers `velocity`. Nodes without a value are filled harmonically."""

    topics: ClassVar = {name: (name, "coverage") for name in ("gft", "smoothness", "filtered")}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._is_eeg = context.stream.kind == "eeg"
        self._modes = context.config.graph.modes
        self._model = -1

    def apply(self, command: Command) -> None:
        if isinstance(command, SetFilter):
            self.context.set_filter(FilterConfig(kind=command.kind, **command.parameters))

    def _prepare(self) -> None:
        graph, graph_filter = self.context.graph, self.context.filter
        self._model = self.context.model
        self._basis = np.ascontiguousarray(graph.basis)
        self._eigenvalues = graph.eigenvalues
        gains = graph.gains(graph_filter.kind, **graph_filter.parameters)
        self._synthesis = np.ascontiguousarray((graph.basis * gains).T)
        self._harmonic = Conditional.harmonic(graph.laplacian)

    def process(self, block: Block) -> None:
        if self._model != self.context.model:
            self._prepare()
        rows = block.signal if self._is_eeg else as_rows(block.velocity)
        if not block.complete:
            rows = rows.copy()
            self._harmonic.fill(rows, np.isnan(rows))
        gft = rows.dot(self._basis)
        filtered = gft.dot(self._synthesis)
        smoothness = (gft * gft).dot(self._eigenvalues)
        if not self._is_eeg:
            gft, filtered = (x.reshape(-1, 3, x.shape[1]).swapaxes(1, 2) for x in (gft, filtered))
            smoothness = smoothness.reshape(-1, 3).sum(axis=1)
        block.gft = gft[:, : self._modes] if self._modes else gft
        block.filtered, block.smoothness = filtered, smoothness
