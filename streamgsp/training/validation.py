"""The network beside two baselines, on people that none of them has seen."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.networks import Classifier
from streamgsp.training.examples import Examples

type Trainer = Callable[[Examples], Classifier]
MODELS = ("Majority class", "Logistic regression", "cGCN")


def predictions(trainer: Trainer, known: Examples, matrices: Floats) -> Integers:
    """(models, matrices) class numbers."""
    pairs = np.triu_indices(len(known.channels), 1)
    linear = make_pipeline(
        SimpleImputer(keep_empty_features=True),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    ).fit(known.matrices[:, *pairs], known.labels)
    network = trainer(known)
    return np.array(
        [
            np.full(len(matrices), np.bincount(known.labels).argmax()),
            linear.predict(matrices[:, *pairs]),
            [network.probabilities(matrix).argmax() for matrix in matrices],
        ]
    )


def splits(examples: Examples, folds: int, seed: int) -> Iterator[tuple[Integers, Integers]]:
    """No person is on both sides. There are fewer folds if a class has fewer people."""
    labels, people = examples.labels, examples.people
    folds = min(folds, *(len(set(people[labels == label])) for label in set(labels)))
    folding = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    for known, unseen in folding.split(labels, labels, people):
        if len(set(labels[known])) < len(examples.classes):
            raise InputError("One fold holds all people of a class. Add people to the rare class.")
        yield known, unseen


def validate(trainer: Trainer, examples: Examples, folds: int, seed: int) -> Floats:
    """(models, 2) the balanced and the plain accuracy, over the folds of one shuffle."""
    guessed = np.empty((len(MODELS), len(examples.labels)), int)
    for known, unseen in splits(examples, folds, seed):
        guessed[:, unseen] = predictions(trainer, examples[known], examples.matrices[unseen])
    truth = examples.labels
    return np.array([[balanced_accuracy_score(truth, g), np.mean(g == truth)] for g in guessed])
