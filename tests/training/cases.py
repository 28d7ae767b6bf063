"""Small tables and settings for the engine's tests."""

import numpy as np
from hypothesis import strategies as st

from core import Dataset, Settings

DESCENT_TRAINERS = ["sgd", "sigmoid", "softmax"]
TRAINERS = [*DESCENT_TRAINERS, "sklearn"]
SCALINGS = ["max_abs", "none", "row_l2", "column_l2", "standard"]
SPLITS = ["stratified", "kfold", "shuffled", "holdout"]


def table(n_classes=3, n_rows=41, n_features=4, missing=0.0, seed=0):
    """Return overlapping classes of unequal size, each with four rows or more."""
    random = np.random.default_rng(seed)
    shares = np.arange(1, n_classes + 1)
    y = random.choice(n_classes, n_rows, p=shares / shares.sum())
    y[: 4 * n_classes] = np.arange(4 * n_classes) % n_classes
    y = random.permutation(y)
    X = random.normal(size=(n_rows, n_features)) + random.normal(size=(n_classes, n_features))[y]
    X *= random.uniform(0.2, 1.5, n_features)
    X[random.random(X.shape) < missing] = np.nan
    return Dataset.from_arrays(X, y)


tables = st.builds(
    table,
    n_classes=st.integers(2, 5),
    n_rows=st.integers(20, 70),
    n_features=st.sampled_from([1, 2, 3, 7, 8, 9, 17, 33]),
    missing=st.sampled_from([0, 0.2]),
    seed=st.integers(0, 1000),
)

# The rates are low enough that no run is chaotic.
calm_settings = st.builds(
    Settings,
    trainer=st.sampled_from(DESCENT_TRAINERS),
    scaling=st.sampled_from(SCALINGS),
    scale_on=st.sampled_from(["train", "all"]),
    learning_rate=st.floats(1e-4, 0.02),
    epochs=st.integers(1, 4),
    split=st.sampled_from(SPLITS),
    folds=st.integers(2, 4),
    test_size=st.floats(0.1, 0.6),
    seed=st.integers(0, 2**32 - 1),
    intercept=st.sampled_from([None, True, False]),
    reduction=st.sampled_from([None, "mean", "sum"]),
    batch_size=st.sampled_from([None, 1, 2, 5, 16, 1000]),
    shuffle_rows=st.booleans(),
    l2=st.sampled_from([0, 0.01, 1]),
    momentum=st.sampled_from([0, 0.5, 0.9]),
    schedule=st.sampled_from(["constant", "inverse_sqrt"]),
    balance=st.booleans(),
)
