"""From features to a bounded value, validity and reward, sample by sample."""

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats, Integers
from streamgsp.feedback.artefacts import SIGNS
from streamgsp.jit import kernel

GUARD_S = 0.5
"""The signal counts as spoiled for this long after an artefact, while the filters ring."""
MUSCLE_GUARDS = 3
"""Clenches come in series, and the moments between them are no rest."""
CAUSES = (None, "settling", "feature", "electrode", *SIGNS)
STEEPNESS = 1.7
"""With it, the value follows the normal distribution of the margin over the threshold."""

_GUARD, _CAUSE, _HELD = range(3)
_FEATURE, _ELECTRODE, _BLINK = map(CAUSES.index, ("feature", "electrode", "blink"))


class Judge:
    def __init__(self, rate: float, hold_s: float) -> None:
        self._guard, self._hold = round(GUARD_S * rate), round(hold_s * rate)
        self._state = np.zeros(3, np.int64)
        self.restart()

    def restart(self) -> None:
        self._state[:] = 2 * self._guard, CAUSES.index("settling"), 0

    @property
    def cause(self) -> str | None:
        """Why the newest sample is spoiled."""
        return CAUSES[self._state.item(_CAUSE)]

    def process(
        self,
        margins: Floats,
        signs: Floats,
        limits: Floats,
        status: Codes,
        trained: Flags,
        training: bool,
        counts: Integers,
    ) -> tuple[Floats, Flags, Flags]:
        """The value, the reward and the validity. Adds to `counts`: all, clean and rewarded.

        `margins` is (features, n), in standard deviations past each threshold: the feature that is
        fed back, and then the inhibits.
        """
        n = len(status)
        value, reward, valid = np.empty(n), np.empty(n, bool), np.empty(n, bool)
        given = margins, signs, limits, status, trained, training, self._guard, self._hold
        _judge(*given, self._state, counts, value, reward, valid)
        return value, reward, valid


@kernel
def _judge(
    margins: Floats,
    signs: Floats,
    limits: Floats,
    status: Codes,
    trained: Flags,
    training: bool,
    guard: int,
    hold: int,
    state: Integers,
    counts: Integers,
    value: Floats,
    reward: Flags,
    valid: Flags,
) -> None:
    for t in range(len(value)):
        cause = 0 if np.isfinite(margins[0, t]) else _FEATURE
        for k in range(signs.shape[1]):
            if signs[t, k] > limits[k]:
                cause = _BLINK + k
        for i in range(len(trained)):
            if trained[i] and status[t, i]:
                cause = _ELECTRODE
        if cause:
            wait = guard * (MUSCLE_GUARDS if cause > _BLINK else 1)
            state[_GUARD], state[_CAUSE] = max(state[_GUARD], wait), cause
        elif state[_GUARD]:
            state[_GUARD] -= 1
        else:
            state[_CAUSE] = 0
        clean = not state[_CAUSE]
        earned = valid[t] = clean and training
        for k in range(len(margins)):
            earned &= margins[k, t] > 0
        state[_HELD] = state[_HELD] + 1 if earned else 0
        reward[t] = state[_HELD] > hold
        # A display that ignores `valid` must not show a blink as success.
        value[t] = 1 / (1 + np.exp(-STEEPNESS * margins[0, t])) if clean else 0.0
        counts[0] += 1
        counts[1] += clean
        counts[2] += reward[t]
