"""Labelled connectivity matrices, from a table of recordings or of matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from msgspec import structs

from streamgsp.arrays import Floats, Integers
from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.layout import find_sensor
from streamgsp.networks.classifier import Recipe
from streamgsp.offline import Source, open_sources
from streamgsp.stages.networks.classifier import LEAST_COVERAGE


@dataclass(frozen=True)
class Examples:
    matrices: Floats
    """(examples, channels, channels), with NaN for pairs that were not measured."""
    labels: Integers
    people: Integers
    classes: list[str]
    channels: list[str]
    recipe: Recipe

    @classmethod
    def of(
        cls,
        matrices: Floats,
        labels: Sequence[str],
        people: Sequence[str],
        channels: Sequence[str] | None = None,
        recipe: Recipe | None = None,
    ) -> Self:
        # P01 and p01 are one person, who must not land in two folds.
        spelling = {label.casefold(): label for label in reversed(labels)}
        classes, numbers = np.unique([spelling[x.casefold()] for x in labels], return_inverse=True)
        persons = np.unique([name.casefold() for name in people], return_inverse=True)[1]
        if len(classes) < 2:
            raise InputError("All examples have one label. Give at least two classes.")
        for number, name in enumerate(classes.tolist()):
            if len(set(persons[numbers == number])) < 2:
                raise InputError(
                    f"The class {name!r} has one person, who cannot be both trained and tested "
                    "on. Add people to it, or check its spelling."
                )
        names = list(channels or map(str, range(1, matrices.shape[1] + 1)))
        if len(names) != matrices.shape[1]:
            raise InputError(f"{len(names)} channels are named for {matrices.shape[1]} rows.")
        return cls(matrices, numbers, persons, classes.tolist(), names, recipe or Recipe())

    def __getitem__(self, rows: Integers) -> Self:
        matrices, labels, people = self.matrices[rows], self.labels[rows], self.people[rows]
        return replace(self, matrices=matrices, labels=labels, people=people)

    @cached_property
    def mean(self) -> Floats:
        return np.ma.masked_invalid(self.matrices).mean(axis=0).filled(0)

    @cached_property
    def spread(self) -> float:
        return float(np.nanstd(self.matrices - self.mean)) or 1.0


def read_matrices(path: Path, count: int) -> Floats:
    """(count, nodes, nodes), also from rows that fill `np.tril_indices(nodes, -1)`."""
    try:
        stored = np.load(path)
        [given] = [stored] if isinstance(stored, np.ndarray) else stored.values()
        given = given.astype(float)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise InputError(f"{path} must hold one array, as .npy or .npz: {error}") from None
    if given.ndim == 2 and (nodes := (1 + (1 + 8 * given.shape[1]) ** 0.5) / 2).is_integer():
        lower = np.zeros((len(given), int(nodes), int(nodes)))
        lower[:, *np.tril_indices(int(nodes), -1)] = given
        given = lower + lower.mT
    if given.ndim != 3 or given.shape != (count, *[given.shape[1]] * 2) or given.shape[1] < 2:
        raise InputError(
            f"{path} has the shape {given.shape}. Give ({count}, nodes, nodes), with a matrix for "
            "each row of the table, or their lower triangles as rows."
        )
    return np.where(np.isfinite(given), given, np.nan)


def from_recordings(
    files: Sequence[Path],
    labels: Sequence[str],
    people: Sequence[str],
    config: Config,
    recipe: Recipe,
    channels: Sequence[str] | None = None,
) -> Examples:
    """Each window of a recording is an example. By default, the first one names the channels."""
    windows = []
    for file in files:
        [source, *_], _ = open_sources(file, config)
        channels = channels or source.stream.sensors
        windows.append(_windows(source, recipe, channels))
    eeg = source.config.eeg.model_dump(mode="json", include={"band", "reference"})
    counts = list(map(len, windows))
    labels, people = (np.repeat(column, counts).tolist() for column in (labels, people))
    recipe = structs.replace(recipe, eeg=eeg)
    return Examples.of(np.concatenate(windows), labels, people, channels, recipe)


def _windows(source: Source, recipe: Recipe, channels: Sequence[str]) -> Floats:
    key = f"{source.path} lacks a channel. Name those that all have in --channels"
    nodes = [find_sensor(name, source.stream.sensors, key) for name in channels]
    spans = {"window": recipe.window, "step": recipe.window}
    section = {"method": recipe.method, "bands": {"of the model": recipe.band}} | spans
    pieces = source.with_sections(connectivity=section).pieces()
    found = (m for piece in pieces for m in piece.output.messages if m["topic"] == "connectivity")
    matrices = (message["connectivity"][0][np.ix_(nodes, nodes)] for message in found)
    if not (usable := [m for m in matrices if np.isfinite(m).mean() >= LEAST_COVERAGE]):
        raise InputError(f"{source.path} holds no {recipe.window:g} s of measured EEG.")
    return np.array(usable, float)
