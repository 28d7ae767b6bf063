"""A trained experiment, and every question that it can answer without training again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..errors import InputError
from ..words import counted
from .folds import Fold
from .history import History
from .metrics import confusion_metrics, count_confusions, positive_code
from .outputs import margins, predicted_classes, probabilities
from .settings import MAX_EPOCHS, Settings

# The last epoch of a diverged run can have finite weights and scores that overflow. Held to this
# size, the scores still give finite margins and probabilities.
_LARGEST_SCORE = np.finfo(np.float64).max / 2


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The result of cross_validate. status is finished, stopped or diverged.

    An epoch argument is one of the numbers in epochs, or None for the last.
    """

    data: Dataset
    settings: Settings
    status: str
    notes: list[str]
    folds: list[Fold]
    history: History

    @property
    def epochs(self) -> Ints:
        """The recorded epochs, from 0 (untrained) to the last."""
        return self.history.epochs

    @property
    def train_loss(self) -> Floats:
        """Folds × recorded epochs: mean log loss a row, in nats, without the penalty."""
        return self.history.train_loss

    @property
    def test_loss(self) -> Floats:
        return self.history.test_loss

    @property
    def coef(self) -> Floats:
        """The final weights on the scaled features: folds × outputs × features."""
        return self.history.w[:, -1]

    @property
    def intercept(self) -> Floats:
        return self.history.b[:, -1]

    def scores(self, epoch: int | None = None) -> pd.DataFrame:
        """Return a row a fold. All but max_margin are measured on its test rows."""
        at = self.record_of(epoch)
        confusions = np.array([self._confusion(number, at) for number in range(len(self.folds))])
        columns = {
            "n_train": np.array([len(fold.train) for fold in self.folds]),
            "n_test": np.array([len(fold.test) for fold in self.folds]),
            **confusion_metrics(confusions, positive_code(self.data, self.settings.positive)),
            "log_loss": self.test_loss[:, at],
            "max_margin": self.history.max_margin[:, at],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.folds), name="fold"))

    def confusion(self, fold: int | None = None, epoch: int | None = None) -> Ints:
        """Return counts of test rows, true class down and predicted across. None sums the folds."""
        at = self.record_of(epoch)
        return np.sum([self._confusion(number, at) for number in self.fold_numbers(fold)], axis=0)

    def predictions(self, epoch: int | None = None) -> pd.DataFrame:
        """Return a row for each test row, fold by fold, with a probability for each class."""
        at = self.record_of(epoch)
        scores = np.hstack([self.test_scores(number, at) for number in range(len(self.folds))])
        rows = np.concatenate([fold.test for fold in self.folds])
        names, y = np.array(self.data.class_names, dtype=object), self.data.y[rows]
        chances = probabilities(scores, self.settings.uses_softmax)
        return pd.DataFrame(
            {
                "row": rows,
                "fold": np.repeat(range(len(self.folds)), [len(f.test) for f in self.folds]),
                "true": names[y],
                "predicted": names[predicted_classes(scores)],
                "margin": margins(scores, y),
                **{f"p_{name}": chance for name, chance in zip(names, chances, strict=True)},
            }
        )

    def test_scores(self, fold: int, at: int | Ints) -> Floats:
        """Return w·x + b for a fold's test rows at one record, or at each of several."""
        w, b = self.history.w[fold, at], self.history.b[fold, at]
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self.folds[fold].scores(self.folds[fold].test, w, b)
        np.fmin(scores, _LARGEST_SCORE, out=scores)
        return np.fmax(scores, -_LARGEST_SCORE, out=scores)

    def record_of(self, epoch: int | None) -> int:
        """Return an epoch's position in epochs."""
        if epoch is None:
            return len(self.epochs) - 1
        if not isinstance(epoch, Real):
            raise InputError(f"epoch is {epoch!r}. Choose one of the numbers in run.epochs.")
        at = int(np.argmin(np.abs(self.epochs - np.clip(epoch, 0, MAX_EPOCHS))))
        if self.epochs[at] != epoch:
            raise InputError(
                f"Epoch {epoch} was not recorded. The nearest that was is {self.epochs[at]}; "
                "run.epochs lists them all."
            )
        return at

    def fold_numbers(self, fold: int | None) -> list[int]:
        """Return the one fold asked for, or all of them for None."""
        numbers = list(range(len(self.folds)))
        if fold is not None and fold not in numbers:
            raise InputError(f"There is no fold {fold!r}. Choose one from 0 to {numbers[-1]}.")
        return numbers if fold is None else [int(fold)]

    def with_positive(self, positive: str | None) -> Run:
        """Return the same training, scored on another class."""
        settings = replace(self.settings, positive=positive)
        positive_code(self.data, settings.positive)
        return self if settings == self.settings else replace(self, settings=settings)

    def _confusion(self, fold: int, at: int) -> Ints:
        predicted = predicted_classes(self.test_scores(fold, at))
        return count_confusions(self.data.y[self.folds[fold].test], predicted, self.data.n_classes)

    def __repr__(self) -> str:
        return (
            f"<Run of {self.settings.trainer} on {self.data.name!r}: "
            f"{counted(len(self.folds), 'fold')}, {self.status} at epoch {self.epochs[-1]}>"
        )
