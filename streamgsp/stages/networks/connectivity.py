"""The topic `connectivity`."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.stages.analysis import SignalAnalysis, each_window
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context

type Bands = dict[str, tuple[float, float]]


def _of_window(rows: Floats, rate: float, bands: Bands, method: str) -> Values:
    from streamgsp.networks import connectivity

    layers = connectivity(rows, rate, bands, method).astype(np.float32)
    return {"method": method, "bands": list(bands), "connectivity": layers}


class Connectivity(SignalAnalysis):
    kinds = ("eeg",)
    section = "connectivity"
    reports = ("connectivity",)
    fit = each_window(_of_window)

    def __init__(self, context: Context) -> None:
        config = getattr(context.config, self.section)
        super().__init__(context, config.window, config.step)
        self._bands = usable_bands(config.bands, config.window, context, self.section)

    def arguments(self) -> Values:
        return {"rate": self.rate, "bands": self._bands, "method": self.settings.method}


def usable_bands(bands: Bands | None, window_s: float, context: Context, section: str) -> Bands:
    """The given bands, or the usual ones that the band-pass and the rate leave."""
    from streamgsp.networks.bands import BANDS, check_bands

    stream = context.stream
    low, high = context.config.eeg.band or (0, 0.499 * stream.rate)
    kept = {name: b for name, b in (bands or BANDS).items() if low <= b[0] and b[1] <= high}
    try:
        if len(stream.sensors) < 2:
            raise InputError(f"Stream {stream.name!r} has one electrode, and it takes two.")
        check_bands(bands or kept, stream.rate, window_s)
        if bands and (outside := bands.keys() - kept.keys()):
            raise InputError(
                f"eeg.band keeps only {low:g} to {high:g} Hz, and so not all of the band "
                f"{min(outside)}. Widen it."
            )
    except InputError as error:
        raise InputError(f"{section}: {error}") from None
    return kept
