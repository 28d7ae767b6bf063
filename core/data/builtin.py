"""The datasets that come with Descent Lab. None of them is downloaded."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.utils import Bunch

from ..errors import InputError
from .captcha import draw_captchas
from .dataset import Dataset


def load_dataset(name: str) -> Dataset:
    """Return a built-in dataset by name.

    >>> load_dataset("iris")
    <Dataset 'iris': 150 × 4, 3 classes>
    """
    if not isinstance(name, str) or name not in BUILT_IN:
        raise InputError(
            f"There is no built-in dataset {name!r}. Choose from {', '.join(BUILT_IN)}, "
            "or open a file with read_table."
        )
    data = _load(name)
    # Only the read-only arrays are shared between callers.
    return replace(
        data,
        feature_names=list(data.feature_names),
        class_names=list(data.class_names),
        notes=list(data.notes),
        table=pd.DataFrame(data.X, pd.RangeIndex(1, len(data.X) + 1), data.feature_names),
    )


@cache
def _load(name: str) -> Dataset:
    return replace(BUILT_IN[name](), name=name)


def _from_sklearn(bunch: Bunch, image_shape: tuple[int, int] | None = None) -> Dataset:
    features, classes = map(str, bunch.feature_names), map(str, bunch.target_names)
    return Dataset("", bunch.data, bunch.target, [*features], [*classes], image_shape=image_shape)


def _two_irises() -> Dataset:
    iris = _from_sklearn(datasets.load_iris())
    return replace(iris.take(np.arange(100)), class_names=iris.class_names[:2])


def _blobs() -> Dataset:
    centres = [[-2.0, -1.0], [2.0, -1.5], [0.5, 2.5]]
    X, y = datasets.make_blobs(300, centers=centres, cluster_std=1.1, random_state=0)
    return Dataset("", X, y, ["x", "y"], ["left", "right", "top"], ["Generated from a seed."])


def _moons() -> Dataset:
    X, y = datasets.make_moons(300, noise=0.2, random_state=0)
    note = "Generated from a seed. No straight line can separate these two classes."
    return Dataset("", X, y, ["x", "y"], ["upper", "lower"], [note])


BUILT_IN: dict[str, Callable[[], Dataset]] = {
    "breast_cancer": lambda: _from_sklearn(datasets.load_breast_cancer()),
    "iris": lambda: _from_sklearn(datasets.load_iris()),
    "iris_two_class": _two_irises,
    "wine": lambda: _from_sklearn(datasets.load_wine()),
    "digits": lambda: _from_sklearn(datasets.load_digits(), image_shape=(8, 8)),
    "blobs": _blobs,
    "moons": _moons,
    "captcha": draw_captchas,
}
