"""Features for scikit-learn. `X` is a sequence of recordings or epochs, each time first."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.graph import Graph
from streamgsp.graph.signals import over_axes


class EdgeWeights(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The weights of each recording's own learned graph, in the order of `np.triu_indices`."""

    def __init__(self, method: str = "log_degree") -> None:
        self.method = method

    def fit(self, X: Sequence[ArrayLike], y: Any = None) -> Self:
        self.n_sensors_ = _recordings(X)[0].shape[1]
        return self

    def transform(self, X: Sequence[ArrayLike]) -> Floats:
        check_is_fitted(self)
        pairs = np.triu_indices(self.n_sensors_, 1)
        graphs = (Graph.learn(x, self.method) for x in _recordings(X, self.n_sensors_))
        return np.array([graph.weights[pairs] for graph in graphs])

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Any:
        """`input_features` are the sensors' labels."""
        names = range(self.n_sensors_) if input_features is None else input_features
        pairs = np.transpose(np.triu_indices(self.n_sensors_, 1))
        return np.array([f"{names[i]}–{names[j]}" for i, j in pairs], object)


class GraphSpectrum(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The log power in each mode of one graph, which is given or else learned by `fit`."""

    def __init__(self, graph: Graph | None = None, method: str = "log_degree") -> None:
        self.graph, self.method = graph, method

    def fit(self, X: Sequence[ArrayLike], y: Any = None) -> Self:
        # Each recording counts alike, whatever its amplitude.
        centred = (x - np.nanmean(x, axis=0) for x in _recordings(X))
        scaled = [x / (np.nanstd(x) or 1) for x in centred]
        self.graph_ = self.graph or Graph.learn(np.concatenate(scaled), self.method)
        return self

    def transform(self, X: Sequence[ArrayLike]) -> Floats:
        """Samples with a hole are left out."""
        check_is_fitted(self)
        spectra = (self.graph_.gft(x) for x in _recordings(X, len(self.graph_)))
        power = np.array([over_axes(np.nanvar(x, axis=0, keepdims=True))[0] for x in spectra])
        # An average reference empties the constant mode, whose rounding must not be a feature.
        return np.log(np.maximum(power, 1e-9 * power.max(axis=1, keepdims=True)))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array([f"mode {k}" for k in range(len(self.graph_))], object)


def _recordings(X: Sequence[ArrayLike], sensors: int | None = None) -> list[Floats]:
    recordings = [np.asarray(x, float) for x in X]
    widths = {x.shape[1] if x.ndim in (2, 3) else 0 for x in recordings}
    if len(widths) != 1 or not min(widths) or (sensors or min(widths)) not in widths:
        raise InputError(
            f"X must hold recordings of shape (n, {sensors or 'sensors'}), all with the same "
            "sensors. MNE's epochs have time last: give `epochs.get_data().swapaxes(1, 2)`."
        )
    return recordings
