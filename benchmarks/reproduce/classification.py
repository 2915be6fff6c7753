"""What a person's graph says of them."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reproduce.sensors import whole
from streamgsp import Pipeline
from streamgsp.graph.transformers import EdgeWeights, GraphSpectrum
from streamgsp.io.files.text.columns import read_columns
from streamgsp.training.examples import Examples, read_matrices
from streamgsp.training.validation import MODELS, predictions, validate
from tables import table

REPEATS = 3


def eyes(data, _):
    """Eyes open against eyes closed: 4 s epochs, trained on one person and tested on the other"""
    epochs, labels, people = [], [], []
    for person in ("S001", "S003"):
        for run in (1, 2):
            source, samples = whole(data / f"eeg/eegmmidb/{person}R0{run}.edf")
            signal = Pipeline(source.stream).process(samples).signal[4 * 160 : 60 * 160]
            epochs += list(signal.reshape(14, -1, 64))
            labels += [run] * 14
            people += [person] * 14
    rows = []
    for name, features in {
        "FGL-3SR's edges": EdgeWeights("fgl3sr"),
        "Log-degree's edges": EdgeWeights(),
        "Correlation's edges": EdgeWeights("correlation"),
        "Graph spectrum": GraphSpectrum(),
    }.items():
        model = make_pipeline(features, StandardScaler(), LogisticRegression())
        scores = cross_val_score(model, epochs, labels, groups=people, cv=LeaveOneGroupOut())
        rows.append([name, *(f"{score:.0%}" for score in scores)])
    yield table(["Features", "Tested on S001", "Tested on S003"], rows)


def children_and_adults(data):
    folder = data / "graphs/development_fmri"
    labels, people = read_columns(folder / "participants.tsv", "Child_Adult", "participant_id")
    matrices = read_matrices(folder / "MAIN_BASC064_subsamp_features.npz", len(labels))
    return Examples.of(matrices, labels, people)


def development(data, _):
    """Children against adults: balanced accuracy in five folds, three times over"""
    from streamgsp.training.cgcn import train

    examples, rng = children_and_adults(data), np.random.default_rng(0)
    real = [validate(train, examples, 5, seed)[:, 0] for seed in range(REPEATS)]
    shuffles = (replace(examples, labels=rng.permutation(examples.labels)) for _ in range(REPEATS))
    chance = [validate(train, shuffled, 5, 0)[:, 0] for shuffled in shuffles]
    known, unseen = train_test_split(np.arange(155), test_size=31, random_state=0)
    right = (
        predictions(train, examples[known], examples.matrices[unseen]) == examples.labels[unseen]
    )
    rows = [
        [
            name,
            *(f"{np.mean(s, 0)[i]:.3f} ± {np.std(s, 0)[i]:.3f}" for s in (real, chance)),
            f"{right[i].sum()} of 31",
        ]
        for i, name in enumerate(MODELS)
    ]
    yield table(["Model", "Real labels", "Shuffled labels", "One split"], rows)
