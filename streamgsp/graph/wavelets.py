"""Spectral graph wavelets, as a tight frame."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.checks import checked_count
from streamgsp.graph.graph import Graph
from streamgsp.graph.signals import apply

type Spacing = Literal["octaves", "even"]


class Wavelets:
    """A low-pass and `bands` − 1 band-passes gⱼ with Σ gⱼ² = 1, so that energy is kept.

    Each kernel is sin(π/2 · cos²), peaks at its centre and ends at its neighbours' centres. These
    run from 0 to the largest eigenvalue, in octaves or evenly.

    >>> wavelets = Wavelets(Graph([[0, 1], [1, 0]]), bands=2)
    >>> wavelets.transform([3, 1]).round(9)
    array([[ 2.,  2.],
           [ 1., -1.]])
    """

    centres: Floats
    gains: Floats
    """(bands, modes)."""

    def __init__(self, graph: Graph, bands: int = 4, spacing: Spacing = "octaves") -> None:
        if spacing not in ("octaves", "even"):
            raise InputError(f"`spacing` is {spacing!r}. Choose 'octaves' or 'even'.")
        self.graph = graph
        steps = np.arange(checked_count(bands, "bands", 64, least=2))
        shares = steps / steps[-1] if spacing == "even" else (steps > 0) * 0.5 ** steps[::-1]
        self.centres = shares * (graph.eigenvalues[-1] or 1)
        offsets = np.interp(graph.eigenvalues, self.centres, steps) - steps[:, None]
        self.gains = np.sin(np.pi / 2 * np.cos(np.pi / 2 * offsets) ** 2) * (np.abs(offsets) < 1)
        # A mode lies in two bands at most, so all bands together cost two inverse transforms.
        firsts, ends = (offsets <= -1).sum(axis=1), (offsets < 1).sum(axis=1)
        self._supports = [slice(*span) for span in zip(firsts, ends, strict=True)]
        self._atoms = [
            graph.basis[:, support] * gains[support]
            for support, gains in zip(self._supports, self.gains, strict=True)
        ]

    def transform(self, signals: ArrayLike) -> Floats:
        """gⱼ(L)x for each band j, with the bands as a new axis before the nodes."""
        return self.from_spectrum(self.graph.gft(signals))

    def from_spectrum(self, spectrum: Floats) -> Floats:
        """`transform`, for one who has the graph Fourier transform already."""
        bands = np.empty((len(self.gains), *spectrum.shape))
        for band, support, atoms in zip(bands, self._supports, self._atoms, strict=True):
            if spectrum.ndim == 3:
                np.matmul(atoms, spectrum[:, support], out=band)
            else:
                np.matmul(spectrum[..., support], atoms.T, out=band)
        return bands if spectrum.ndim == 1 else bands.swapaxes(0, 1)

    def inverse(self, coefficients: ArrayLike) -> Floats:
        """Σ gⱼ(L)cⱼ: the signals, or for altered coefficients those that fit them best."""
        given = np.asarray(coefficients, dtype=float)
        bands = given.swapaxes(0, 1) if given.ndim > 2 else given
        nodes = bands.shape[1 + (bands.ndim > 2)] if 2 <= bands.ndim <= 4 else None
        if nodes is None or (len(bands), nodes) != self.gains.shape:
            raise InputError(
                f"The coefficients have the shape {given.shape}. Give (n, {len(self.gains)}, "
                f"{len(self.graph)}), as `transform` does."
            )
        spectrum, analysis = np.zeros(bands.shape[1:]), self.graph.analysis
        for band, support, gains in zip(bands, self._supports, self.gains, strict=True):
            modes = (slice(None), support) if band.ndim > 1 else (support,)
            spectrum[modes] += apply(analysis[support] * gains[support, None], band)
        return self.graph.igft(spectrum)
