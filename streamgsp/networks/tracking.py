"""Modules of a sliding stack of layers, whose labels last from one window to the next."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from streamgsp.arrays import Floats, Integers
from streamgsp.networks.modularity import find_modules
from streamgsp.networks.multilayer import Multilayer


def advance(stack: Floats, before: Integers, resolution: float) -> tuple[Integers, float]:
    """The labels and modularity of (windows, bands, nodes, nodes) layers.

    `before` holds the labels that all windows but the newest had. One run goes on from them.
    """
    network = Multilayer.of(stack, time=range(len(stack)), band=range(stack.shape[1]))
    start = np.concatenate([before, before[-1:]]) if len(before) else None
    found = find_modules(network.chained("time").coupled("band"), resolution, 1, start=start)
    return relabelled(found.labels, before), found.modularity


def relabelled(labels: Integers, before: Integers) -> Integers:
    """Each module takes the label that it overlaps most, or the lowest that is not in use.

    >>> relabelled(np.array([[0, 1], [0, 2]]), np.array([[3, 0]]))
    array([[3, 0],
           [3, 1]])
    """
    overlap = np.zeros((labels.max() + 1, before.max(initial=-1) + 1))
    np.add.at(overlap, (labels[: len(before)], before), 1)
    new, old = linear_sum_assignment(overlap, maximize=True)
    names = np.full(len(overlap), -1)
    names[new] = np.where(overlap[new, old] > 0, old, -1)
    free = np.setdiff1d(np.arange(sum(overlap.shape)), before)
    names[names < 0] = free[: np.sum(names < 0)]
    return names[labels]
