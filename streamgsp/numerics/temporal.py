"""A causal filter in time that survives missing values and large offsets."""

from math import prod

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.status import Fault

LARGEST_UV = 1e7
"""No amplifier gives 10 V. Larger values would ring for minutes, so they count as missing."""
BRIEF_S = 0.04
"""The filter runs on through a dropout this short, on the last value."""
SETTLED = 0.02
"""The share of a disturbance that may still ring in a measured sample."""

_NEVER = 2**40


class CausalFilter:
    """Second-order sections over chosen columns, each started in steady state."""

    def __init__(self, sections: Floats, columns: Integers, scales: Floats, rate: float) -> None:
        n = len(columns)
        settling = settling_times(sections, max(1, round(BRIEF_S * rate)), rate)
        self.decay_s = float(settling[-1] / rate / -np.log(SETTLED))
        """The time in which its ringing falls by 1/e."""
        self._counters = np.zeros((2, n), np.int64)
        self._arguments = (
            np.array(columns),
            np.array(scales),
            np.array(sections),
            settling,
            _aligned_zeros(2, len(sections), n),
            _aligned_zeros(2, n),
            self._counters,
        )
        self.restart()

    def restart(self) -> None:
        self._counters[:] = [[_NEVER], [0]]

    def process(self, raw: Floats) -> tuple[Floats, Codes, bool]:
        """The filtered columns, where they are missing or settling, and whether any are."""
        shape = len(raw), self._counters.shape[1]
        signal, faults = np.empty(shape), np.zeros(shape, np.uint8)
        return signal, faults, _filter(raw, *self._arguments, signal, faults)


def _aligned_zeros(*shape: int) -> Floats:
    """NumPy may begin an array within a cache line, which slows the filter by a third."""
    room = np.zeros(prod(shape) + 8)
    return room[-room.ctypes.data % 64 // 8 :][: prod(shape)].reshape(shape)


def settling_times(sections: Floats, brief: int, rate: float) -> Integers:
    """How many samples the filter rings after a dropout of 0 to `brief` samples, or longer.

    Holding a value errs by a short pulse, and starting afresh by a step.
    """
    horizon = min(round(60 * rate), 200_000) + brief + 1
    response = np.ones((horizon, 1))
    z1, z2 = np.zeros((2, len(sections), 1))
    _run(sections, z1, z2, response)
    step = response[:, 0]
    errors = [step[width:] - step[:-width] for width in range(1, brief + 1)] + [step - step[-1]]
    ringing = (np.flatnonzero(np.abs(error) > SETTLED) for error in errors)
    return np.array([0, *(late[-1] + 1 if len(late) else 0 for late in ringing)], np.int64)


@kernel
def _advance(sections: Floats, z1: Floats, z2: Floats, x: Floats) -> None:
    """Filter one sample of every channel in place, in transposed direct form II."""
    for k in range(len(sections)):
        b0, b1, b2 = sections[k, 0], sections[k, 1], sections[k, 2]
        a1, a2 = sections[k, 4], sections[k, 5]
        for c in range(len(x)):
            y = b0 * x[c] + z1[k, c]
            z1[k, c] = b1 * x[c] - a1 * y + z2[k, c]
            z2[k, c] = b2 * x[c] - a2 * y
            x[c] = y


@kernel
def _run(sections: Floats, z1: Floats, z2: Floats, rows: Floats) -> None:
    for t in range(len(rows)):
        _advance(sections, z1, z2, rows[t])


@kernel
def _filter(
    raw: Floats,
    columns: Integers,
    scales: Floats,
    sections: Floats,
    settling: Integers,
    state: Floats,
    levels: Floats,
    counters: Integers,
    signal: Floats,
    faults: Codes,
) -> bool:
    # Filtering the departure from a channel's first value is the start in steady state.
    z1, z2 = state[0], state[1]
    first, held = levels[0], levels[1]
    absent, unsettled = counters[0], counters[1]
    n, long = len(columns), len(settling) - 1
    dc_gain = 1.0
    for k in range(len(sections)):
        dc_gain *= (sections[k, 0] + sections[k, 1] + sections[k, 2]) / (
            1 + sections[k, 4] + sections[k, 5]
        )
    faulty = recovering = False
    for c in range(n):
        recovering |= absent[c] + unsettled[c] > 0
    for t in range(len(raw)):
        x = signal[t]
        unusual = 0
        for c in range(n):
            x[c] = raw[t, np.uint64(columns[c])] * scales[c]  # unsigned, so it needs no check
        for c in range(n):
            unusual += not abs(x[c]) < LARGEST_UV
        if unusual or recovering:
            recovering = False
            all_start_afresh = True  # as at the stream's start, where none is the odd one out
            for c in range(n):
                all_start_afresh &= absent[c] >= long
            for c in range(n):
                if not abs(x[c]) < LARGEST_UV:
                    x[c] = held[c]
                    absent[c] += 1
                    faults[t, c] = Fault.MISSING
                    faulty = recovering = True
                    continue
                if absent[c] >= long:
                    first[c] = x[c]
                    for k in range(len(sections)):
                        z1[k, c] = z2[k, c] = 0
                ringing = settling[min(absent[c], long)]
                unsettled[c] = 0 if all_start_afresh else max(unsettled[c], ringing)
                absent[c] = 0
                if unsettled[c]:
                    unsettled[c] -= 1
                    faults[t, c] = Fault.SETTLING
                    faulty = recovering = True
        for c in range(n):
            held[c] = x[c]
            x[c] -= first[c]
        _advance(sections, z1, z2, x)
        for c in range(n):
            x[c] += dc_gain * first[c]
    return faulty
