"""`streamgsp train`."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from streamgsp.errors import InputError
from streamgsp_services.cli.options import Settings, load_config
from streamgsp_services.logs import printable


def train(
    table: Annotated[Path, Argument(help="With the columns file, label and person.")],
    out: Annotated[Path, Option(help="Where to save the classifier.", metavar="MODEL")],
    matrices: Annotated[
        Path | None, Option(help="An .npy or .npz, with a matrix for each row in place of a file.")
    ] = None,
    label: Annotated[str, Option(help="The column of classes.")] = "label",
    person: Annotated[str, Option(help="The column of people.")] = "person",
    channels: Annotated[str | None, Option(help="Their labels, separated by commas.")] = None,
    method: Annotated[str, Option(help="The measure of connectivity.")] = "correlation",
    band: Annotated[tuple[float, float], Option(metavar="LOW HIGH", help="In Hz.")] = (1, 40),
    window: Annotated[float, Option(help="Seconds in each example.")] = 10,
    config: Settings = None,
    folds: Annotated[int, Option(min=2)] = 5,
    repeats: Annotated[int, Option(min=1, help="Of the validation.")] = 3,
    epochs: Annotated[int, Option(min=1)] = 20,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
) -> None:
    """Train a classifier on connectivity, and validate it on other people."""
    import numpy as np

    from streamgsp.config.networks import ConnectivityConfig
    from streamgsp.io.files.text.columns import read_columns
    from streamgsp.networks.classifier import Classifier, Recipe
    from streamgsp.training.examples import Examples, from_recordings, read_matrices
    from streamgsp.training.validation import MODELS, validate

    Classifier.refuse_to_destroy(out)
    given = {"method": method, "bands": {"band": band}, "window": window}
    ConnectivityConfig.parse(given, where="The options")
    recipe = Recipe(method, band, window)
    names = [name.strip() for name in channels.split(",")] if channels else None
    labels, people = read_columns(table, label, person)
    if not labels:
        raise InputError(f"{table} has no row below its headings.")
    if matrices:
        examples = Examples.of(read_matrices(matrices, len(labels)), labels, people, names, recipe)
    else:
        files = [table.parent / file for file in read_columns(table, "file")[0]]
        examples = from_recordings(files, labels, people, load_config(config), recipe, names)
    if not find_spec("torch_geometric"):
        raise InputError("Training needs PyTorch Geometric. Install streamgsp[train].")
    from streamgsp.training import cgcn

    counts = zip(examples.classes, np.bincount(examples.labels), strict=True)
    summary = ", ".join(f"{count} {name}" for name, count in counts)
    print(printable(f"Examples of {len(set(examples.people))} people: {summary}."), flush=True)
    trainer = partial(cgcn.train, seed=seed, epochs=epochs)
    scores = np.array([validate(trainer, examples, folds, seed + n) for n in range(repeats)])
    print(f"{'':21}{'Balanced accuracy':19}Accuracy")
    for name, mean, spread in zip(MODELS, scores.mean(axis=0), scores.std(axis=0), strict=True):
        print(f"{name:21}{f'{mean[0]:.3f} ± {spread[0]:.3f}':19}{mean[1]:.3f}")
    trainer(examples).save(out)
    print(printable(f"Saved the network, trained on all examples, to {out}."))
