"""The topic `modules`."""

import numpy as np

from streamgsp.stages.base import Values
from streamgsp.stages.context import Context
from streamgsp.stages.networks.connectivity import Connectivity

UNKNOWN = -1


def _of_windows(
    windows: dict[str, Values], past: Values, layers: int, density: float, resolution: float
) -> Values:
    from streamgsp.networks import connectivity, flexibility, strongest
    from streamgsp.networks.tracking import advance

    results = {}
    for end, window in windows.items():
        full = connectivity(window["rows"], window["rate"], window["bands"], window["method"])
        newest = strongest(full, density).astype(np.float32)
        result = {"labels": np.full(full.shape[:2], UNKNOWN), "modularity": np.nan}
        if newest.any(axis=(1, 2)).all():
            kept = {key: values[1 - layers :] for key, values in past.items()}
            stack = np.concatenate([kept["stack"], [newest]])
            labels, result["modularity"] = advance(stack, kept["labels"], resolution)
            known = np.concatenate([kept["known"], [np.isfinite(full).sum(axis=2) > 1]])
            past = {"stack": stack, "labels": labels, "known": known}
            result["labels"] = np.where(known[-1], labels[-1], UNKNOWN)
        changes = flexibility(np.where(past["known"], past["labels"], UNKNOWN))
        results[end] = result | {"bands": list(window["bands"]), "flexibility": changes}
    return results | {"past": past}


class Modules(Connectivity):
    """A window in which a band has no edge is unknown, and leaves the stack as it is."""

    section = "modules"
    reports = ("modules",)
    fit = staticmethod(_of_windows)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        shape = 0, len(self._bands), len(context.stream.sensors)
        self._past = {
            "stack": np.empty((*shape, shape[-1]), np.float32),
            "labels": np.empty(shape, np.int64),
            "known": np.empty(shape, bool),
        }

    def ask(self) -> Values | None:
        if (asked := super().ask()) is None:
            return None
        settings = self.settings.model_dump(include={"layers", "density", "resolution"})
        return asked | settings | {"past": self._past}

    def land(self, result: Values) -> None:
        self._past = result["past"]
        super().land(result)
