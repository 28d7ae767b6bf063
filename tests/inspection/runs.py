"""Runs that every view must cope with."""

from dataclasses import replace
from functools import cache

import numpy as np

from core import Dataset, Settings, cross_validate, load_dataset
from core.training.train import train

MARKUP = ["<b>x</b>", "![a](/a.png) **b**", "$\\frac$ :red[c] &lt;"]


def made_up(n_rows, n_features, n_classes, size=1.0):
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(n_rows) % n_classes)
    X = random.normal(size=(n_classes, n_features))[y] + random.normal(size=(n_rows, n_features))
    return Dataset.from_arrays(X * size, y)


def with_gaps():
    data = made_up(90, 3, 3)
    X = np.where(np.random.default_rng(1).random(data.X.shape) < 0.2, np.nan, data.X)
    return replace(data, X=X, feature_names=MARKUP, class_names=MARKUP)


CASES = {
    "two classes": ("breast_cancer", Settings(epochs=8)),
    "first is positive": ("moons", Settings(epochs=8, positive="upper", intercept=True)),
    "two softmax outputs": ("moons", Settings("softmax", "standard", learning_rate=0.01, epochs=8)),
    "one against the rest": ("blobs", Settings("sigmoid", "row_l2", epochs=8)),
    "hold-out": ("iris", Settings("softmax", "none", learning_rate=1e-3, split="holdout")),
    "sklearn": ("wine", Settings("sklearn", "standard")),
    "pictures": ("digits", Settings(epochs=2, folds=2)),
    "one feature": (made_up(60, 1, 3), Settings(epochs=5, intercept=True)),
    "gaps and markup": (with_gaps(), Settings(scaling="standard", epochs=5)),
    "100 classes": (made_up(600, 4, 100), Settings("softmax", learning_rate=0.01, epochs=3)),
}
EXTREMES = {
    "diverged": ("moons", Settings("sigmoid", learning_rate=1e4, l2=1.0, epochs=200)),
    "diverged softmax": ("blobs", Settings("softmax", learning_rate=1e4, l2=1.0, epochs=200)),
    "diverged pictures": ("digits", Settings("sigmoid", learning_rate=1e4, l2=1e9, folds=2)),
    "diverged at once": ("iris", Settings(learning_rate=1e4, l2=1.0)),
    "huge values": (made_up(40, 3, 2, 1e300), Settings(scaling="standard", epochs=3)),
    "huge and unscaled": (made_up(40, 2, 3, 1e150), Settings(scaling="none", epochs=3)),
    "tiny values": (made_up(40, 2, 2, 1e-300), Settings(scaling="none", epochs=3)),
    "all zero": (made_up(40, 3, 2, 0.0), Settings(epochs=3)),
    "one training row": (made_up(2, 3, 2), Settings(split="kfold", folds=2, epochs=1)),
    "unseen class": ("iris", Settings("sklearn", split="kfold", folds=3)),
}


@cache
def run_of(name):
    if name == "stopped":
        return next(train(load_dataset("iris"), Settings(epochs=100_000)))
    data, settings = (CASES | EXTREMES)[name]
    return cross_validate(load_dataset(data) if isinstance(data, str) else data, settings)
