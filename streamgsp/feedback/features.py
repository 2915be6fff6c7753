"""Features, built from recipes. A recipe holds only arrays, numbers and text, so it can be saved.

Its `form` says how its `terms` become one value. Each term is a band's power through a `spatial`
matrix, by its `taps`. The forms `peak` and `function` read a `window` of seconds instead.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.feedback import design
from streamgsp.feedback.custom import load_function
from streamgsp.feedback.design import Path
from streamgsp.feedback.streaming import BandPower, forgetting

type Recipe = dict[str, Any]
type Feature = Callable[[Floats], Floats]
"""From (n, columns) rows to n values. It keeps state."""

WINDOWS_HZ = 16
INDIVIDUAL_HZ = 2.0
"""The individual band reaches this far to each side of the alpha peak."""
_TINY = 1e-30


def build(recipe: Recipe, rate: float) -> Feature:
    if "window" in recipe:
        return _Windowed(_window_function(recipe, rate), recipe["window"], rate)
    newest = forgetting(recipe["smoothing"], rate)
    first, *others = (BandPower(t["spatial"], t["taps"], newest) for t in recipe["terms"].values())
    if recipe["form"] == "amplitude":
        return lambda rows: np.sqrt(first.process(rows))

    def ratio(rows: Floats) -> Floats:
        return (first.process(rows) + _TINY) / (others[0].process(rows) + _TINY)

    return ratio if recipe["form"] == "ratio" else lambda rows: np.log(ratio(rows))


def designed(
    recipe: Recipe, path: Path, baseline: Floats | None = None, clean: Flags | None = None
) -> Recipe:
    """With taps for each term that has none, fitted if there is a baseline."""
    terms = dict(recipe["terms"])
    for name, term in terms.items():
        if "taps" in term or "window" in recipe:
            continue
        band, power = term["band"], None
        if baseline is not None:
            read = term["spatial"].any(axis=0)
            power = design.spectrum(baseline[:, read] @ term["spatial"][:, read].T, path, clean)
            if term.get("individual") and (peak := design.peak_frequency(path.grid, power)) > 0:
                band = [peak - INDIVIDUAL_HZ, peak + INDIVIDUAL_HZ]
        terms[name] = term | {"band": band, "taps": design.taps(band, recipe["delay"], path, power)}
    return recipe | {"terms": terms}


def columns_read(recipe: Recipe) -> Flags:
    return np.vstack([term["spatial"] for term in recipe["terms"].values()]).any(axis=0)


def _window_function(recipe: Recipe, rate: float) -> Callable[[Floats], float]:
    (term,) = recipe["terms"].values()
    if recipe["form"] == "peak":
        return partial(_peak, term["spatial"][0], term["band"], rate)
    function, order = load_function(recipe["function"]), term["spatial"].argmax(axis=1)
    axes = (-1, 3) if recipe["markers"] else (-1,)
    return lambda window: function(window[:, order].reshape(len(window), *axes), rate)


def _peak(spatial: Floats, band: design.Band, rate: float, window: Floats) -> float:
    x, size = np.nan_to_num(window) @ spatial, 4 * len(window)
    power = np.abs(np.fft.rfft((x - x.mean()) * np.hanning(len(x)), size)) ** 2
    return design.peak_frequency(np.fft.rfftfreq(size, 1 / rate), power, band)


class _Windowed:
    """A function of the latest rows, computed 16 times a second and held between."""

    def __init__(self, function: Callable[[Floats], float], seconds: float, rate: float) -> None:
        self._function, self._length = function, max(2, round(seconds * rate))
        self._step = max(1, round(rate / WINDOWS_HZ))
        self._pieces: list[Floats] = []
        self._count, self._value = 0, np.nan

    def __call__(self, rows: Floats) -> Floats:
        values, done = np.empty(len(rows)), 0
        while done < len(rows):
            piece = rows[done : done + self._step - self._count % self._step]
            self._pieces.append(piece)
            self._count += len(piece)
            values[done : (done := done + len(piece))] = self._value
            if self._count % self._step == 0:
                self._pieces = [np.concatenate(self._pieces)[-self._length :]]
                if self._count >= self._length:
                    values[done - 1] = self._value = self._function(self._pieces[0])
        return values
