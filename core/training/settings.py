"""Everything that decides a run, apart from the data."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError

CHOICES = {
    "trainer": ("sgd", "sigmoid", "softmax", "sklearn"),
    "scaling": ("max_abs", "none", "row_l2", "column_l2", "standard"),
    "scale_on": ("train", "all"),
    "split": ("stratified", "kfold", "shuffled", "holdout"),
    "reduction": ("mean", "sum"),
    "schedule": ("constant", "inverse_sqrt"),
}
MIN_RATE, MAX_RATE = 1e-12, 1e4
MAX_EPOCHS = 100_000
MAX_FOLDS = 50
MAX_SEED = 2**32 - 1
MAX_BATCH = 10**9

# The fields that only the descent trainers obey.
DESCENT_FIELDS = (
    "learning_rate",
    "epochs",
    "reduction",
    "batch_size",
    "shuffle_rows",
    "l2",
    "momentum",
    "schedule",
)


class TrainerDefaults(NamedTuple):
    batch_size: int | None  # None is all rows
    reduction: str
    intercept: bool


TRAINER_DEFAULTS = {
    "sgd": TrainerDefaults(1, "mean", False),
    "sigmoid": TrainerDefaults(None, "mean", True),
    "softmax": TrainerDefaults(None, "sum", True),
    "sklearn": TrainerDefaults(None, "mean", True),
}


@dataclass(frozen=True)
class Settings:
    """How to split, scale and train. Checked when made; change it with dataclasses.replace.

    None for intercept, reduction or batch_size means the trainer's own.

    >>> Settings(learning_rate=0)
    Traceback (most recent call last):
    core.errors.InputError: learning_rate is 0. Choose a number from 1e-12 to 10,000.
    """

    trainer: str = "sgd"
    scaling: str = "max_abs"
    scale_on: str = "train"
    learning_rate: float = 0.1
    epochs: int = 50
    split: str = "stratified"
    folds: int = 5
    test_size: float = 0.2
    seed: int = 0
    intercept: bool | None = None
    reduction: str | None = None
    batch_size: int | None = None
    shuffle_rows: bool = False
    l2: float = 0.0
    momentum: float = 0.0
    schedule: str = "constant"
    balance: bool = False
    positive: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))

    @property
    def fits_intercept(self) -> bool:
        own = TRAINER_DEFAULTS[self.trainer].intercept
        return own if self.intercept is None else self.intercept

    @property
    def sums_loss(self) -> bool:
        return (self.reduction or TRAINER_DEFAULTS[self.trainer].reduction) == "sum"

    @property
    def uses_softmax(self) -> bool:
        """Whether several outputs compete in one softmax, rather than one against the rest."""
        return self.trainer in ("softmax", "sklearn")

    @property
    def n_folds(self) -> int:
        return 1 if self.split == "holdout" else self.folds

    @property
    def last_epoch(self) -> int:
        return 1 if self.trainer == "sklearn" else self.epochs

    def rows_per_batch(self, n_rows: int) -> int:
        return min(self.batch_size or TRAINER_DEFAULTS[self.trainer].batch_size or n_rows, n_rows)

    def n_outputs(self, n_classes: int) -> int:
        return 1 if n_classes == 2 and self.trainer != "softmax" else n_classes

    def differences(self, other: Settings) -> dict[str, Any]:
        """Return the fields that differ from other's, with the values that they have here."""
        return {name: value for name, value in vars(self).items() if value != getattr(other, name)}


FIELD_NAMES = tuple(field.name for field in fields(Settings))


def check_field_names(names: Iterable[object]) -> None:
    for name in names:
        if name not in FIELD_NAMES:
            raise InputError(f"There is no setting {name!r}. Choose from {', '.join(FIELD_NAMES)}.")


_WHOLE_RANGES = {
    "epochs": (1, MAX_EPOCHS),
    "folds": (2, MAX_FOLDS),
    "seed": (0, MAX_SEED),
    "batch_size": (1, MAX_BATCH),
}
_REAL_RANGES = {
    "learning_rate": (MIN_RATE, MAX_RATE, "from 1e-12 to 10,000"),
    "test_size": (math.nextafter(0, 1), math.nextafter(1, 0), "between 0 and 1, such as 0.2"),
    "l2": (0, math.nextafter(math.inf, 0), "of 0 or more"),
    "momentum": (0, math.nextafter(1, 0), "from 0 up to, but not including, 1"),
}


def _checked(name: str, value: Any) -> Any:
    """Return value as a plain Python value, so that equal settings compare and store alike."""
    if isinstance(value, np.generic):
        value = value.item()
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if name in CHOICES:
        if isinstance(value, str) and value in CHOICES[name]:
            return value
        wanted = f"one of {', '.join(CHOICES[name])}"
    elif name in _WHOLE_RANGES:
        first, last = _WHOLE_RANGES[name]
        if is_number and first <= value <= last and value == int(value):
            return int(value)
        wanted = f"a whole number from {first} to {last:,}"
    elif name in _REAL_RANGES:
        low, high, words = _REAL_RANGES[name]
        if is_number and low <= value <= high:
            return float(value)
        wanted = f"a number {words}"
    elif name == "positive":
        if isinstance(value, str | Real):
            return str(value)
        wanted = "a class name"
    else:
        if isinstance(value, bool):
            return value
        wanted = "True or False"
    raise InputError(f"{name} is {value!r}. Choose {wanted}.")
