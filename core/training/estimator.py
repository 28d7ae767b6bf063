"""The trainers as a scikit-learn estimator."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats
from ..data.dataset import Dataset
from ..errors import InputError
from .descent import Descent
from .folds import Fold
from .outputs import predicted_classes, probabilities
from .reference import Reference
from .scaling import scaled_pieces
from .settings import Settings
from .splits import Split
from .train import chunk_ends


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """Fill, scale and train on the rows given, just as one fold of cross_validate does.

    The parameters are the fields of Settings that bear on training; seed is for shuffle_rows.
    After fit, coef_ (outputs × features) and intercept_ apply to the scaled features.

    >>> model = LinearClassifier("softmax", scaling="standard")
    >>> model.fit([[1.0], [2.0], [8.0], [9.0]], ["low", "low", "high", "high"]).predict([[7.0]])
    array(['high'], dtype='<U4')
    """

    def __init__(
        self,
        trainer: str = Settings.trainer,
        *,
        scaling: str = Settings.scaling,
        learning_rate: float = Settings.learning_rate,
        epochs: int = Settings.epochs,
        intercept: bool | None = Settings.intercept,
        reduction: str | None = Settings.reduction,
        batch_size: int | None = Settings.batch_size,
        shuffle_rows: bool = Settings.shuffle_rows,
        l2: float = Settings.l2,
        momentum: float = Settings.momentum,
        schedule: str = Settings.schedule,
        balance: bool = Settings.balance,
        seed: int = Settings.seed,
    ) -> None:
        self.trainer = trainer
        self.scaling = scaling
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.intercept = intercept
        self.reduction = reduction
        self.batch_size = batch_size
        self.shuffle_rows = shuffle_rows
        self.l2 = l2
        self.momentum = momentum
        self.schedule = schedule
        self.balance = balance
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> LinearClassifier:
        """Train from zero weights. If they overflow, raise InputError."""
        settings = Settings(**self.get_params())
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        data = Dataset.from_arrays(X, codes)
        rows = np.arange(len(codes))
        fold = Fold.fit(data, Split(train=rows, test=rows[:0]), settings)
        self.coef_, self.intercept_ = _learn(fold, settings)
        self.classes_, self._scaler, self._softmax = classes, fold.scaler, settings.uses_softmax
        # The scaler fills only the columns that had gaps, but a new row may have one anywhere.
        self._medians = pd.DataFrame(data.X, copy=False).median().fillna(0).to_numpy()
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return rows × classes of w·x + b. For two classes, how far the second is ahead."""
        scores = self._scores(X)
        if len(scores) > 2:
            return scores.T
        return scores[0] if len(scores) == 1 else scores[1] - scores[0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        codes = predicted_classes(self._scores(X))
        return self.classes_[codes]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return rows × classes, in the order of classes_."""
        return probabilities(self._scores(X), self._softmax).T

    def _scores(self, X: ArrayLike) -> Floats:
        """Return w·x + b, as outputs × rows."""
        check_is_fitted(self, "coef_")
        values = validate_data(
            self, X, reset=False, dtype=np.float64, order="C", ensure_all_finite="allow-nan"
        )
        values = np.where(np.isnan(values), self._medians, values)
        values.flags.writeable = False  # as in a Dataset, so that the same compiled kernel serves
        pieces = scaled_pieces(values, np.arange(len(values)), self._scaler)
        return np.hstack([self.coef_ @ piece.T for _, piece in pieces]) + self.intercept_[:, None]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _learn(fold: Fold, settings: Settings) -> tuple[Floats, Floats]:
    """Return the final weights and intercepts."""
    if settings.trainer == "sklearn":
        return Reference(fold, settings).fit()
    descent = Descent(fold, settings)
    for until in chunk_ends(fold.data, replace(settings, split="holdout")):
        path = descent.advance(until - descent.epoch)
        w, b = path.w[-1].copy(), path.b[-1].copy()
        if not (np.isfinite(w).all() and np.isfinite(b).all()):
            raise InputError(
                f"Training diverged: the weights had overflowed by epoch {until:,}. "
                "Lower learning_rate or l2, or scale the features."
            )
    return w, b
