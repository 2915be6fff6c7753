"""A simulated participant, whose alpha rhythm follows what earns reward."""

import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.io import lsl
from streamgsp_simulators import head
from streamgsp_simulators.eeg import PINK, activity, blinks, peak
from streamgsp_simulators.randomness import check_seed

STEP = 4
"""Samples between two looks at the feedback."""
BACKGROUND_UV, ALPHA_UV = 12.0, 12.0
EXPLORING, EXPLORING_S = 0.25, 1.0
LEARNING_PER_S = 0.12
EXPECTING_S = 10.0
MOST_SKILL = 1.0


class Participant:
    """Tries out more and less alpha, and keeps what did better than expected.

    That is the REINFORCE rule. It knows the reward and nothing else, so it gains nothing from
    a reward that does not depend on its alpha.
    """

    def __init__(self, seed: int = 0) -> None:
        check_seed(seed)
        self._rng = np.random.default_rng(seed)
        self._steps = self._in_steps()
        self.skill = 0.0
        """The logarithm of alpha's amplitude, relative to the start."""
        self._trying, self._expected = 0.0, 0.5

    def _in_steps(self) -> Iterator[tuple[Floats, Floats]]:
        rng = self._rng
        background = activity(rng, head.background_fields(rng, BACKGROUND_UV), PINK)
        alpha = activity(rng, head.source_fields(head.OCCIPITAL, ALPHA_UV), peak(10, 0.8))
        for eyes in blinks(rng):
            rest = next(background) + eyes + rng.standard_normal(eyes.shape)
            count = len(rest) // STEP
            yield from zip(np.split(rest, count), np.split(next(alpha), count), strict=True)

    def step(self) -> Floats:
        """The next samples of 32 channels, in microvolts."""
        kept = np.exp(-STEP / head.RATE_HZ / EXPLORING_S)
        self._trying = kept * self._trying + np.sqrt(1 - kept**2) * self._rng.standard_normal()
        rest, alpha = next(self._steps)
        return rest + np.exp(self.skill + EXPLORING * self._trying) * alpha

    def feel(self, reward: Floats, valid: Floats) -> None:
        """Take in the feedback on the latest samples."""
        surprise = np.sum((reward - self._expected) * valid) / head.RATE_HZ
        self._expected += surprise / EXPECTING_S
        gain = LEARNING_PER_S * surprise * self._trying
        self.skill = float(np.clip(self.skill + gain, -MOST_SKILL, MOST_SKILL))


def take_part(description: Description, seed: int = 0, speed: float = 1.0) -> None:
    """Send EEG over LSL for ever, and learn from the LSL stream "{name}-feedback"."""
    participant, outlet, lookout = Participant(seed), lsl.Outlet(description), lsl.Lookout()
    inlet, began, sent = None, lsl.clock(), 0
    rows, stamps = np.empty((1024, 4), np.float32), np.empty(1024)
    while True:
        seconds = (sent + np.arange(STEP)) / head.RATE_HZ
        time.sleep(max(0, began + seconds[-1] / speed - lsl.clock()))
        outlet.push(participant.step().astype(np.float32), began + seconds)
        sent += STEP
        if inlet:
            try:
                count = inlet.pull_into(rows.ctypes.data, stamps.ctypes.data, len(rows), 0.0)
                participant.feel(*rows[:count, 1:3].T)
            except lsl.SourceLost:
                inlet = None
        elif sent % head.RATE_HZ == 0:
            for uid, sighting in lookout.sightings().items():
                if sighting.name == f"{description.name}-feedback":
                    with suppress(lsl.SourceLost):
                        inlet = lsl.Inlet(uid)
