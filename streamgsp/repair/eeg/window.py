"""The last third of a second of every electrode, in the forms that verdicts are made from."""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers, Record
from streamgsp.jit import kernel

TICK_S = 1 / 16
TICKS = 6
"""Verdicts are made every tick, on this many."""
WHITENING = 0.8
"""Less this much of the row before, EEG has several times as many independent values."""

ENERGY, ONE_BACK, TWO_BACK, PEAK, SLOW = range(5)
"""A tick's sums: of the raw steps' products, their largest square, and the signal's energy."""


_SENSOR = np.dtype(
    [
        ("column", "i8"),
        ("scale", "f8"),
        ("value", "f8"),
        ("step", "f8"),
        ("step_before", "f8"),
        ("row_before", "f8"),
        ("constant_for", "i8"),
        ("present_for", "i8"),  # samples since it was last missing, settling or marked bad
    ]
)


class Window(NamedTuple):
    sensors: Record
    """One record for each: every array that a kernel is passed adds to a live sample's cost."""
    stride: int
    """Samples to a row."""
    tick: int
    """Samples to a tick."""
    whitened: Floats
    """(sensors, rows), circular."""
    sums: Floats
    """(TICKS, 5, sensors), circular."""

    @classmethod
    def of(cls, columns: Integers, scales: Floats, rate: float, stride: int) -> Window:
        n, rows = len(columns), max(1, round(TICK_S * rate / stride))
        sensors = np.zeros(n, _SENSOR)
        sensors["column"], sensors["scale"] = columns, scales
        return cls(
            sensors, stride, rows * stride, np.zeros((n, TICKS * rows)), np.zeros((TICKS, 5, n))
        )


@kernel
def observe(window: Window, index: int, raw: Floats, signal: Floats, faults: Codes) -> None:
    """Take in samples from `index` on, which lie within one tick."""
    sums, fresh = window.sums[index // window.tick % TICKS], index % window.tick == 0
    first, row = window.stride - 1 - index % window.stride, index // window.stride
    whitened = window.whitened[:, row % window.whitened.shape[1] :]
    for i in range(signal.shape[1]):
        sensor = window.sensors[i]
        column, scale = raw[:, sensor.column], sensor.scale
        value, last, before = sensor.value, sensor.step, sensor.step_before
        present_for, constant_for = sensor.present_for, sensor.constant_for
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
        sensor.value, sensor.step, sensor.step_before = value, last, before
        sensor.present_for, sensor.constant_for = present_for, constant_for
        x, k = sensor.row_before, 0
        for t in range(first, len(raw), window.stride):
            earlier, x = x, 0.0 if faults[t, i] else signal[t, i]
            whitened[i, k], k, slow = x - WHITENING * earlier, k + 1, slow + x * x
        sensor.row_before = x
        if fresh:
            for kind in range(5):
                sums[kind, i] = 0
        sums[ENERGY, i] += energy
        sums[ONE_BACK, i] += one_back
        sums[TWO_BACK, i] += two_back
        sums[PEAK, i] = max(sums[PEAK, i], peak)
        sums[SLOW, i] += slow
