"""From the section `feedback` and a stream to recipes of features, or to a refusal."""

import re

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.config.feedback import FeedbackConfig, Site
from streamgsp.errors import InputError
from streamgsp.feedback import design
from streamgsp.feedback.custom import try_function
from streamgsp.feedback.features import INDIVIDUAL_HZ, Recipe
from streamgsp.feedback.streaming import stride_for
from streamgsp.graph.laplacians import laplacian_of
from streamgsp.layout import find_sensor
from streamgsp.stages import bandpass
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context

ALPHA = (8.0, 12.0)
RATIO_SMOOTHING_S = 0.25
"""A ratio of two raw powers is mostly noise."""
INHIBIT_SMOOTHING_S = 0.1
WINDOW_S = {"peak": 2.0, "function": 1.0}
GRAPH_KINDS = ("smoothness", "graph_energy")
NEAR_EYES = 0.85
"""Electrodes that lie this far forward, as a share of the foremost one's place."""


class Recipes:
    """Spatial matrices act on `sensors`: those that the feature names, or all."""

    def __init__(self, context: Context, config: FeedbackConfig) -> None:
        self._context, self._config, stream = context, config, context.stream
        feature, self._is_eeg = config.feature, stream.kind == "eeg"
        self._site = self._weights(feature.site or stream.sensors, "site")
        self._against = self._weights(feature.against, "against") if feature.against else {}
        self.sensors = np.array([*(self._site | self._against)])
        sections = bandpass.sections(context.config.eeg, stream) if self._is_eeg else ()
        self.path = design.Path(np.reshape(sections, (-1, 6)), stream.rate, stride_for(stream.rate))
        self._check()

    def _weights(self, site: Site, key: str) -> dict[int, float]:
        names = (site,) if isinstance(site, str) else site
        weights = names if isinstance(names, dict) else dict.fromkeys(names, 1 / len(names))
        if not any(weights.values()):
            raise InputError(f"feedback.feature.{key}: every weight is zero. Give one a value.")
        sensors, key = self._context.stream.sensors, f"feedback.feature.{key}"
        return {find_sensor(name, sensors, key): weight for name, weight in weights.items()}

    def _check(self) -> None:
        feature, stream = self._config.feature, self._context.stream
        if feature.kind in (*GRAPH_KINDS, "synchrony") and len(self.sensors) < 3:
            raise InputError(f"The feature {feature.kind} needs three sensors or more in `site`.")
        if feature.kind == "asymmetry" and self._site == self._against:
            raise InputError("feedback.feature: site and against are the same. Name two places.")
        if self._config.inhibit and not self._is_eeg:
            raise InputError("feedback.inhibit is for EEG. Remove it for a stream of markers.")
        if feature.function:
            length = max(2, round((feature.window or WINDOW_S["function"]) * self.path.rate))
            shape = (length, len(self.sensors), *(() if self._is_eeg else (3,)))
            try_function(feature.function, shape, self.path.rate)
        if feature.kind not in ("synchrony", "function"):
            reach = (design.ALPHA[0] - INDIVIDUAL_HZ, design.ALPHA[1] + INDIVIDUAL_HZ)
            band = reach if feature.band == "individual" else self._band()
            self._check_band(band, "feature.band")
            sham = self._config.control.sham_band
            if sham and sham[0] < band[1] and band[0] < sham[1]:
                raise InputError(
                    f"feedback.control.sham_band overlaps {band[0]:g} to {band[1]:g} Hz, which is "
                    "trained. Choose a band beside it."
                )
        others = {"feature.over": feature.over, "control.sham_band": self._config.control.sham_band}
        others |= {f"inhibit[{i}].band": rule.band for i, rule in enumerate(self._config.inhibit)}
        for key, other in others.items():
            if other:
                self._check_band(other, key)
        only_reference = [stream.sensors[i] for i in self.sensors] == [self._context.reference]
        if only_reference and self._context.config.eeg.reference == "recorded":
            raise InputError("feedback.feature.site is the reference. Choose another site.")

    def _check_band(self, band: design.Band, key: str) -> None:
        design.check_band(band, self.path, f"feedback.{key}")
        kept = self._context.config.eeg.band
        if kept and not (kept[0] <= band[0] and band[1] <= kept[1]):
            raise InputError(
                f"feedback.{key} is {band[0]:g} to {band[1]:g} Hz, but eeg.band keeps only "
                f"{kept[0]:g} to {kept[1]:g} Hz. Widen eeg.band, or choose a band within it."
            )
        if np.abs(self.path.response(np.linspace(*band, 200))).min() < 0.3:
            raise InputError(f"feedback.{key} holds eeg.notch. Choose a band beside it.")

    def _band(self) -> design.Band:
        feature = self._config.feature
        default = design.ALPHA if feature.kind == "peak" else ALPHA
        return feature.band if isinstance(feature.band, tuple) else default

    def near_eyes(self) -> Flags:
        """The foremost electrodes. Without positions, any may be."""
        stream = self._context.stream
        forward = np.nan_to_num(stream.positions[:, 1])
        named = np.array([bool(re.match(r"(?i)fp|af", sensor)) for sensor in stream.sensors])
        if forward.max() > 0:
            return named | (forward >= NEAR_EYES * forward.max())
        return named if named.any() else np.ones(len(forward), bool)

    def all(self, alive: Flags | None = None) -> dict[str, Recipe]:
        """On the present graph. Features of many sensors leave out those that are not `alive`."""
        config = self._config
        if alive is None or alive.sum() < 3 or config.feature.kind not in GRAPH_KINDS:
            alive = np.ones(len(self.sensors), bool)
        real = {"band": list(self._band()), "individual": config.feature.band == "individual"}
        recipes = {"real": self._feature(real, alive)}
        if band := config.control.sham_band:
            recipes["sham"] = self._feature({"band": list(band)}, alive)
        whole = config.feature.kind in (*GRAPH_KINDS, "function")
        sites = [self._row(site) for site in (self._site, self._against) if site]
        for i, rule in enumerate(config.inhibit):
            spatial = np.eye(len(alive))[alive] if whole else np.vstack(sites)
            recipes[f"inhibit {i}"] = {
                "form": "amplitude",
                "terms": {"power": {"spatial": spatial, "band": list(rule.band)}},
                "delay": config.delay,
                "smoothing": INHIBIT_SMOOTHING_S,
                "rule": {"sign": -1, "percentile": 100 - rule.percentile, "z": None},
            }
        return recipes

    def _row(self, weights: dict[int, float]) -> Floats:
        return np.array([[weights.get(sensor, 0.0) for sensor in self.sensors]])

    def _feature(self, band: Values, alive: Flags) -> Recipe:
        feature, site = self._config.feature, self._row(self._site)
        each = np.eye(len(self.sensors) * (1 if self._is_eeg else 3))
        extra: Values = {}
        match feature.kind:
            case "envelope":
                form, terms = "amplitude", [band | {"spatial": site}]
            case "ratio":
                below = {"band": list(feature.over or ()), "spatial": site}
                form, terms = "log_ratio", [band | {"spatial": site}, below]
            case "asymmetry":
                sides = site, self._row(self._against)
                form, terms = "log_ratio", [band | {"spatial": side} for side in sides]
            case "smoothness":
                eigenvalues, modes = self._modes(alive)
                parts = np.sqrt(eigenvalues[1:, None]) * modes[1:], modes[1:]
                form, terms = "ratio", [band | {"spatial": part} for part in parts]
            case "graph_energy":
                form, terms = "amplitude", [band | {"spatial": self._graph_band(alive)}]
            case "synchrony":
                together = np.tile(np.eye(3), len(self.sensors)) / np.sqrt(len(self.sensors))
                form = "ratio"
                terms = [{"spatial": part, "taps": np.eye(2, 1)} for part in (together, each)]
            case "peak" | "function":
                form, terms = feature.kind, [band | {"spatial": each if feature.function else site}]
                window = feature.window or WINDOW_S[feature.kind]
                extra = {"window": window, "function": feature.function}
        usual = RATIO_SMOOTHING_S if form.endswith("ratio") else 0.0
        return extra | {
            "form": form,
            "terms": dict(zip(("power", "over"), terms, strict=False)),
            "markers": not self._is_eeg,
            "delay": self._config.delay,
            "smoothing": usual if feature.smoothing is None else feature.smoothing,
            "rule": self._config.rule,
        }

    def _modes(self, alive: Flags) -> tuple[Floats, Floats]:
        """The eigenvalues, which average 1, and (modes, sensors) of the graph among the living."""
        nodes = self.sensors[alive]
        weights = self._context.graph.weights[np.ix_(nodes, nodes)]
        if not weights.any():
            weights = 1 - np.eye(len(nodes))
        eigenvalues, basis = np.linalg.eigh(laplacian_of(weights))
        return eigenvalues.clip(0) / eigenvalues.mean(), basis.T @ np.eye(len(alive))[alive]

    def _graph_band(self, alive: Flags) -> Floats:
        eigenvalues, modes = self._modes(alive)
        low, high = self._config.feature.graph_band or (0, 0)
        # The constant mode is only the reference.
        inside = ((low <= eigenvalues) & (eigenvalues <= high))[1:]
        if not inside.any():
            raise InputError(
                f"feedback.feature.graph_band holds no mode. The eigenvalues run from "
                f"{eigenvalues[1]:.2g} to {eigenvalues[-1]:.2g}; widen it."
            )
        return modes[1:][inside]
