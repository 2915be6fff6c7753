"""The last third of a second of every electrode, in the forms that verdicts are made from."""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel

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
    """Take in samples from `index` on, which lie within one tick."""
    sums, fresh = window.sums[index // window.tick % TICKS], index % window.tick == 0
    first, row = window.stride - 1 - index % window.stride, index // window.stride
    whitened = window.whitened[:, row % window.whitened.shape[1] :]
    for i in range(signal.shape[1]):
        column, scale = raw[:, window.columns[i]], window.scales[i]
        value, last, before = window.value[i], window.step[i], window.step_before[i]
        present_for, constant_for = window.present_for[i], window.constant_for[i]
        energy = one_back = two_back = peak = slow = 0.0
        for t in range(len(raw)):
            step = 0.0
            if faults[t, i]:
                present_for = constant_for = 0
            else:
                new = column[t] * scale
                step, value = new - value if present_for else 0.0, new
                present_for, constant_for = present_for + 1, 0 if step else constant_for + 1
            energy, peak = energy + step * step, max(peak, step * step)
            one_back, two_back = one_back + step * last, two_back + step * before
            before, last = last, step
        window.value[i], window.step[i], window.step_before[i] = value, last, before
        window.present_for[i], window.constant_for[i] = present_for, constant_for
        x, k = window.row_before[i], 0
        for t in range(first, len(raw), window.stride):
            earlier, x = x, 0.0 if faults[t, i] else signal[t, i]
            whitened[i, k], k, slow = x - WHITENING * earlier, k + 1, slow + x * x
        window.row_before[i] = x
        if fresh:
            for kind in range(5):
                sums[kind, i] = 0
        sums[ENERGY, i] += energy
        sums[ONE_BACK, i] += one_back
        sums[TWO_BACK, i] += two_back
        sums[PEAK, i] = max(sums[PEAK, i], peak)
        sums[SLOW, i] += slow
