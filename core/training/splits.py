"""Which rows train and which rows test, and what a user should know about the choice."""

import math
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from ..arrays import Ints
from ..data.dataset import Dataset
from ..errors import InputError
from .quiet import ignoring_warnings
from .settings import Settings


class Split(NamedTuple):
    train: Ints
    test: Ints


def split_key(settings: Settings) -> tuple[object, ...]:
    """Return a value that two Settings share when they split the same data alike."""
    size = settings.test_size if settings.split == "holdout" else settings.folds
    return settings.split, size, None if settings.split == "kfold" else settings.seed


def check_split(data: Dataset, settings: Settings) -> None:
    n_rows, folds = len(data.y), settings.folds
    if settings.split == "holdout":
        if math.ceil(settings.test_size * n_rows) >= n_rows:
            raise InputError(
                f"A test share of {settings.test_size:g} leaves none of the {n_rows} rows to "
                "train on. Choose a smaller test share."
            )
        return
    largest_class = int(data.class_counts.max())
    most = largest_class if settings.split == "stratified" else n_rows
    if folds <= most:
        return
    cause = f"Cannot make {folds} folds from {n_rows} rows"
    if most < n_rows:
        cause += f" and keep the class shares, as no class has more than {_rows(most)}"
    way_out = f"Choose {most} folds or fewer" if most > 1 else "Add rows, or choose a hold-out"
    raise InputError(f"{cause}. {way_out}.")


def make_splits(data: Dataset, settings: Settings) -> list[Split]:
    check_split(data, settings)
    rows = np.arange(len(data.y))
    if settings.split == "holdout":
        halves = train_test_split(rows, test_size=settings.test_size, random_state=settings.seed)
        return [Split(*halves)]
    if settings.split == "kfold":
        splitter = KFold(settings.folds)
    else:
        kind = StratifiedKFold if settings.split == "stratified" else KFold
        splitter = kind(settings.folds, shuffle=True, random_state=settings.seed)
    labels = data.y.astype(np.min_scalar_type(data.n_classes))  # small numbers sort faster
    with ignoring_warnings(UserWarning):  # about rare classes: split_notes names them instead
        return [Split(train, test) for train, test in splitter.split(rows, labels)]


def split_notes(data: Dataset, settings: Settings, splits: list[Split]) -> list[str]:
    """Name the classes that are too rare for the folds, or that a fold never trains on."""
    counts = data.class_counts
    in_test = np.array([np.bincount(data.y[s.test], minlength=data.n_classes) for s in splits])
    notes = []
    for code in np.flatnonzero(counts):
        name = data.class_names[code]
        unseen_in = np.flatnonzero(in_test[:, code] == counts[code])
        if counts[code] < settings.n_folds:
            notes.append(
                f"Class “{name}” has only {_rows(counts[code])}, fewer than the "
                f"{settings.folds} folds, so some folds never test it."
            )
        if len(unseen_in):
            advice = " Stratified folds would avoid that." if counts[code] > 1 else ""
            notes.append(
                f"Fold {unseen_in[0]} tests on class “{name}” without a training row of it, "
                f"so it cannot get those rows right.{advice}"
            )
    return notes


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"
