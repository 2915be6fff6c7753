"""The signs of blinks and of clenching, sample by sample, in microvolts."""

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats, Integers
from streamgsp.feedback.streaming import forgetting
from streamgsp.jit import kernel
from streamgsp.numerics.temporal import CausalFilter

SIGNS = ("blink", "muscle", "muscle")
"""A slow swing near the eyes; fast activity on all electrodes, and on the training electrodes."""
TIMES_USUAL = np.array([6.0, 2.2, 2.2])
LEAST_UV = np.array([30.0, 4.0, 4.0])
MOST_UV = np.array([150.0, 40.0, 40.0])
"""So that a baseline full of artefacts does not make them usual."""
EYES_HZ = (0.7, 6.0)
MUSCLE_HZ = (30.0, 95.0)
MAINS_HZ = (50.0, 60.0)
MUSCLE_S = 1 / 30


def limits(signs: Floats) -> Floats:
    """Above what each sign is an artefact, given a baseline of them."""
    return (TIMES_USUAL * np.median(signs, axis=0)).clip(LEAST_UV, MOST_UV)


class Artefacts:
    """It filters the raw channels itself, since the user's band may hide both signs."""

    def __init__(self, columns: Integers, scales: Floats, rate: float, near_eyes: Flags) -> None:
        from scipy.signal import butter, iirnotch

        top = 0.45 * rate
        edges = [min(MUSCLE_HZ[0], 0.7 * top), min(MUSCLE_HZ[1], top)]
        notches = [np.concatenate(iirnotch(hz, 6, fs=rate)) for hz in MAINS_HZ if hz < rate / 2]
        fast = np.vstack([butter(3, edges, "bandpass", fs=rate, output="sos"), *notches])
        slow = butter(2, EYES_HZ, "bandpass", fs=rate, output="sos")
        self._eyes = np.flatnonzero(near_eyes)
        self._slow = CausalFilter(slow, columns[self._eyes], scales[self._eyes], rate)
        self._fast = CausalFilter(fast, columns, scales, rate)
        self._newest, self._state = forgetting(MUSCLE_S, rate), np.zeros(2)

    def restart(self) -> None:
        self._slow.restart()
        self._fast.restart()

    def process(self, raw: Floats, faults: Codes, trained: Flags) -> Floats:
        """(n, 3) signs, from the electrodes that have no fault."""
        signs = np.empty((len(raw), len(SIGNS)))
        slow, fast = self._slow.process(raw)[0], self._fast.process(raw)[0]
        _signs(slow, fast, faults, self._eyes, trained, self._newest, self._state, signs)
        return signs


@kernel
def _signs(
    slow: Floats,
    fast: Floats,
    faults: Codes,
    eyes: Integers,
    trained: Flags,
    newest: float,
    state: Floats,
    signs: Floats,
) -> None:
    for t in range(len(signs)):
        swing = 0.0
        for k in range(len(eyes)):
            if not faults[t, eyes[k]]:
                swing = max(swing, abs(slow[t, k]))
        everywhere = there = 0.0
        measured = measured_there = 0
        for i in range(fast.shape[1]):
            if not faults[t, i]:
                everywhere += fast[t, i] ** 2
                there += trained[i] * fast[t, i] ** 2
                measured += 1
                measured_there += trained[i]
        state[0] += newest * (everywhere / max(measured, 1) - state[0])
        state[1] += newest * (there / max(measured_there, 1) - state[1])
        signs[t, 0], signs[t, 1], signs[t, 2] = swing, np.sqrt(state[0]), np.sqrt(state[1])
