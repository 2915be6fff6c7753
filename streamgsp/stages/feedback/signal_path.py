"""The per-sample work of feedback: from a block to its value, reward and validity."""

from base64 import b64decode

import numpy as np

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.config.feedback import FeedbackConfig
from streamgsp.feedback.artefacts import MOST_UV, Artefacts
from streamgsp.feedback.features import Recipe, build, columns_read
from streamgsp.feedback.reward import Judge
from streamgsp.feedback.streaming import Thinner
from streamgsp.stages.base import Block
from streamgsp.stages.feedback.recipes import Recipes
from streamgsp.stream import Stream

TRACE_HZ = 64
"""A donor's trace holds its margins over the threshold at this rate, as little-endian float16."""


class SignalPath:
    """Every arm computes every feature, so that timing tells nothing."""

    scales: Floats
    """(features, 2) the threshold and signed spread of each."""
    limits: Floats

    def __init__(self, stream: Stream, config: FeedbackConfig, recipes: Recipes) -> None:
        self._stream, self._sensors, self._rate = stream, recipes.sensors, recipes.path.rate
        self._thinner, self._keeper = Thinner(recipes.path.stride), Thinner(recipes.path.stride)
        self._artefacts, self.limits = None, np.zeros(0)
        if stream.kind == "eeg":
            where = stream.columns[:, 0], stream.scales, stream.rate, recipes.near_eyes()
            self._artefacts, self.limits = Artefacts(*where), MOST_UV
        self.judge = Judge(stream.rate, config.hold)
        self._trace = np.frombuffer(b64decode(config.control.trace or ""), "<f2").astype(float)
        self._trace_times = np.arange(len(self._trace)) * (stream.rate / TRACE_HZ)
        self.arm = "real"
        self.fed = 0
        """The samples of training so far: the place in a donor's trace."""

    def use(self, recipes: dict[str, Recipe], recent: Floats | None = None) -> None:
        """`recent` rows fill the filters, so that they need not settle."""
        self._features = [build(recipe, self._rate) for recipe in recipes.values()]
        self._has_sham = "sham" in recipes
        read: Flags = columns_read(recipes["real"]).reshape(len(self._sensors), -1).any(axis=1)
        self._trained = np.isin(np.arange(len(self._stream.sensors)), self._sensors[read])
        self.newest = np.full(len(recipes), np.nan)
        """Each feature's latest value."""
        if recent is not None:
            for feature in self._features:
                feature(recent)

    def interrupt(self) -> None:
        self.judge.restart()
        if self._artefacts:
            self._artefacts.restart()

    def process(self, block: Block, training: bool, counts: Integers) -> None:
        n = len(block.times)
        if self._artefacts:
            self._rows = block.signal.take(self._sensors, axis=1)
            self._signs = self._artefacts.process(block.raw, block.faults, self._trained)
        else:
            self._rows = block.velocity.take(self._sensors, axis=1).reshape(n, -1)
            self._signs = np.zeros((n, 0))
        rows = self._thinner.down(self._rows)
        values = self._thinner.up(np.array([feature(rows) for feature in self._features]).T)
        self.newest = values[-1]
        margins = np.ascontiguousarray(((values - self.scales[:, 0]) / self.scales[:, 1]).T)
        if self._has_sham:
            margins[1] = margins[int(self.arm == "sham")]
            margins = margins[1:]
        if training and len(self._trace):
            places = (self.fed + np.arange(n)) % self._trace_times[-1]
            donated = np.interp(places, self._trace_times, self._trace)
            margins[0] = donated if self.arm == "yoked" else margins[0]
            self.fed += n
        block.value, block.reward, block.valid = self.judge.process(
            margins, self._signs, self.limits, block.status, self._trained, training, counts
        )

    def kept(self, block: Block) -> Floats:
        """The last block as calibration needs it: its measured values, and then its signs."""
        unmeasured = block.status.take(self._sensors, axis=1).repeat(
            self._rows.shape[1] // len(self._sensors), axis=1
        )
        rows = np.hstack([np.where(unmeasured, np.nan, self._rows), self._signs])
        return self._keeper.down(rows).astype(np.float32)
