"""A trained cGCN: its file, its input and its prediction. None of it needs PyTorch."""

from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from streamgsp.arrays import Flags, Floats
from streamgsp.documents import Document
from streamgsp.errors import InputError
from streamgsp.networks.connectivity import partial_correlation

NEIGHBOURS = 10


class Recipe(msgspec.Struct):
    """How samples become a matrix."""

    method: str = "correlation"
    band: tuple[float, float] = (1.0, 40.0)
    window: float = 10.0
    eeg: dict[str, Any] | None = None
    """The `band` and `reference` of the recordings that it was trained on, if they are known."""


class Layer(msgspec.Struct):
    """xᵢ ← scale · maxⱼ ReLU(weight [xᵢ, xⱼ − xᵢ] + bias) + shift."""

    weight: list[list[float]]
    bias: list[float]
    scale: list[float]
    shift: list[float]


class Classifier(Document, tag="streamgsp-classifier"):
    NAME: ClassVar = "classifier"
    REMEDY: ClassVar = "Make one with `streamgsp train`."

    classes: list[str]
    channels: list[str]
    recipe: Recipe
    mean: list[list[float]]
    """Of the training matrices."""
    spread: float
    layers: list[Layer]
    weight: list[list[float]]
    bias: list[float]

    @classmethod
    def load(cls, path: Any, text: str | None = None) -> Self:
        classifier = super().load(path, text)
        try:
            shape = classifier.probabilities(np.eye(len(classifier.channels))).shape
        except ValueError:
            shape = ()
        if shape != (len(classifier.classes),):
            raise InputError(f"{path} is damaged: its sizes do not agree. {cls.REMEDY}")
        return classifier

    def probabilities(self, matrix: ArrayLike) -> Floats:
        """Of each class, for a (channels, channels) matrix. NaN counts as the training mean."""
        if np.shape(matrix) != (len(self.channels),) * 2:
            raise InputError(
                f"This classifier was trained on {len(self.channels)} channels, but the matrix is "
                f"{np.shape(matrix)}. Give those of its `channels`, in their order."
            )
        x, edges = network_input(np.asarray(matrix, float), np.array(self.mean), self.spread)
        for depth, layer in enumerate(self.layers):
            own, other = np.hsplit(np.array(layer.weight), 2)
            x = x.clip(0) if depth else x
            strongest = np.where(edges[..., None], x @ other.T, -np.inf).max(axis=1)
            x = (x @ (own - other).T + strongest + layer.bias).clip(0) * layer.scale + layer.shift
        return softmax(np.array(self.weight) @ x.mean(axis=0) + self.bias)


def network_input(matrix: Floats, mean: Floats, spread: float) -> tuple[Floats, Flags]:
    """Each node's features, and the edges: its largest partial correlations, itself among them."""
    matrix = np.where(np.isnan(matrix), mean, matrix)
    identity = np.eye(len(matrix), dtype=bool)
    sizes = np.where(identity, np.inf, np.abs(partial_correlation(matrix)))
    edges = identity.copy()
    np.put_along_axis(edges, np.argsort(-sizes, stable=True)[:, :NEIGHBOURS], True, axis=1)
    return np.where(identity, 0, matrix / spread), edges | edges.T
