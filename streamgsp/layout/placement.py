"""Giving electrodes their places, all from one source."""

import math
import re
from collections.abc import Sequence

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.layout.labels import bare, is_site, listed
from streamgsp.layout.montage import Montage, load_montage, standard_montage

type Point = tuple[float, float, float]


def place(
    labels: Sequence[str], declared: Sequence[Point | None], columns: list[int], name: str | None
) -> tuple[Floats, list[str]]:
    """The places of these columns, and notes for the user.

    They come from the montage of this name, else from the sender, else from 10-05 labels.
    """
    declared = [p if p and any(p) and all(map(math.isfinite, p)) else None for p in declared]
    notes = []
    if name:
        montage = load_montage(name)
        positions = montage.locate(labels)
        placed = np.isfinite(positions[columns, 0])
        if not placed.any() or (_are_connectors(labels) and placed.mean() <= 0.5):
            positions = _in_order(labels, montage, name)
            notes.append(f"The channels are numbered, so they follow the order of {name}.")
    elif 2 * len({declared[column] for column in columns} - {None}) > len(columns):
        points = {label: point for label, point in zip(labels, declared, strict=True) if point}
        places = dict(zip(points, Montage.fitted(points).positions, strict=True))
        positions = np.array([places.get(label, [np.nan] * 3) for label in labels])
    elif any(map(is_site, labels)) and not _are_connectors(labels):
        positions = standard_montage().locate(labels)
    else:
        positions = np.full((len(labels), 3), np.nan)

    if unplaced := [labels[column] for column in columns if np.isnan(positions[column, 0])]:
        notes.append(
            f"No position is known for {listed(unplaced)}. Set `montage` or `labels` to give one."
        )
    return positions[columns], notes


def _are_connectors(labels: Sequence[str]) -> bool:
    """BioSemi counts A1 to H32, and its A1, C3 and F4 are not those of the 10-20 system."""
    return {"a3", "a4"} <= set(map(bare, labels))


def _in_order(labels: Sequence[str], montage: Montage, name: str) -> Floats:
    numbering = r"[a-h]\d+" if _are_connectors(labels) else r"(?:ch|chan|channel)?_?\d+"
    numbered = [c for c, label in enumerate(labels) if re.fullmatch(numbering, bare(label))]
    if len(numbered) != len(montage.labels):
        raise InputError(
            f"The montage {name} names {listed(montage.labels, 4)}, but the stream has "
            f"{listed(labels, 4)}. Set `labels` for this stream, or choose another `montage`."
        )
    positions = np.full((len(labels), 3), np.nan)
    positions[numbered] = montage.positions
    return positions
