"""The last third of a second of every electrode, in the forms that verdicts are made from."""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.status import Fault

TICK_S = 1 / 16
TICKS = 6
"""Verdicts are made every tick, on this many."""
WHITENING = 0.8
"""Less this much of the row before, EEG has several times as many independent values."""

ENERGY, ONE_BACK, TWO_BACK, PEAK, SLOW = range(5)
"""A tick's sums: of the raw steps' products, their largest square, and the signal's energy."""


class Window(NamedTuple):
    columns: Integers
    scales: Floats
    stride: int
    """Samples to a row."""
    tick: int
    """Samples to a tick."""
    whitened: Floats
    """(sensors, rows), circular."""
    sums: Floats
    """(TICKS, 5, sensors), circular."""
    value: Floats
    step: Floats
    step_before: Floats
    row_before: Floats
    constant_for: Integers
    present_for: Integers
    """Samples since the sensor was last missing, settling or marked bad."""

    @classmethod
    def of(cls, columns: Integers, scales: Floats, rate: float, stride: int) -> Window:
        n, rows = len(columns), max(1, round(TICK_S * rate / stride))
        return cls(
            np.array(columns),
            np.array(scales),
            stride,
            rows * stride,
            np.zeros((n, TICKS * rows)),
            np.zeros((TICKS, 5, n)),
            value=np.zeros(n),
            step=np.zeros(n),
            step_before=np.zeros(n),
            row_before=np.zeros(n),
            constant_for=np.zeros(n, np.int64),
            present_for=np.zeros(n, np.int64),
        )


@kernel
def observe(window: Window, index: int, raw: Floats, signal: Floats, faults: Codes) -> None:
    """Take in one sample."""
    sums, n = window.sums[index // window.tick % TICKS], len(signal)
    if index % window.tick == 0:
        for kind in range(5):
            for i in range(n):
                sums[kind, i] = 0
    for i in range(n):
        absent = faults[i] != Fault.NONE
        value = window.value[i] if absent else raw[window.columns[i]] * window.scales[i]
        step = value - window.value[i] if window.present_for[i] else 0.0
        window.present_for[i] = 0 if absent else window.present_for[i] + 1
        window.constant_for[i] = 0 if absent or step else window.constant_for[i] + 1
        sums[ENERGY, i] += step * step
        sums[ONE_BACK, i] += step * window.step[i]
        sums[TWO_BACK, i] += step * window.step_before[i]
        sums[PEAK, i] = max(sums[PEAK, i], step * step)
        window.value[i], window.step_before[i], window.step[i] = value, window.step[i], step
    if (index + 1) % window.stride == 0:
        row = index // window.stride % window.whitened.shape[1]
        for i in range(n):
            x = 0.0 if faults[i] else signal[i]
            window.whitened[i, row] = x - WHITENING * window.row_before[i]
            window.row_before[i] = x
            sums[SLOW, i] += x * x
