"""Networks whose modules are known."""

import numpy as np

from streamgsp.networks import Multilayer


def blocks(rng: np.random.Generator, chances: np.ndarray) -> np.ndarray:
    """Symmetric (..., nodes, nodes) weights, with each edge drawn at its chance."""
    upper = np.triu((rng.random(chances.shape) < chances) * rng.uniform(0.5, 1, chances.shape), 1)
    return upper + upper.mT


def changing(nodes: int, bands: int, windows: int, seed: int = 0) -> tuple[Multilayer, np.ndarray]:
    """Four modules. Halfway, half of the first joins the second."""
    labels = np.tile(np.arange(nodes) * 4 // nodes, (windows, bands, 1))
    labels[windows // 2 :, :, : nodes // 8] = 1
    chances = np.where(labels[..., None] == labels[..., None, :], 0.7, 0.08)
    layers = blocks(np.random.default_rng(seed), chances)
    network = Multilayer.of(layers, time=range(windows), band=range(bands))
    return network.chained("time").coupled("band"), labels


def hierarchy(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """128 nodes in eight groups that pair into four: the edges, and both levels."""
    fine = np.arange(128) // 16
    chances = np.select([level[:, None] == level for level in (fine, fine // 2)], [0.6, 0.15], 0.02)
    return 1.0 * (blocks(np.random.default_rng(seed), chances) > 0), fine // 2, fine
