"""The `sklearn` trainer: scikit-learn's LogisticRegression, in the same form as the others."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats
from .folds import Fold
from .history import History
from .outputs import margins
from .quiet import ignoring_warnings
from .settings import Settings

MAX_ITERATIONS = 10_000
# The score of a class that training never saw: it never wins, and its loss stays finite.
UNSEEN_SCORE = -30.0


class Reference:
    """One fold's LogisticRegression. Its only epoch is the whole fit."""

    def __init__(self, fold: Fold, settings: Settings) -> None:
        self.fold, self.settings = fold, settings
        self.converged = True

    def fit(self) -> tuple[Floats, Floats]:
        """Return the weights (outputs × features) and the intercepts."""
        data, train = self.fold.data, self.fold.train
        seen = np.unique(data.y[train])
        w, b = np.zeros((data.n_classes, data.X.shape[1])), np.full(data.n_classes, UNSEEN_SCORE)
        b[seen] = 0
        if len(seen) > 1:
            model = self._fit_model()
            if len(seen) == 2:  # share the one score between the two, so that the best is ≥ 0
                w[seen] = model.coef_ * [[-0.5], [0.5]]
                b[seen] = model.intercept_ * np.array([-0.5, 0.5])
            else:
                w[seen], b[seen] = model.coef_, model.intercept_
        return (w[1:] - w[:1], b[1:] - b[:1]) if data.n_classes == 2 else (w, b)

    def record(self, until: int, history: History, number: int) -> None:
        fold, (w, b) = self.fold, self.fit()
        history.w[number, until], history.b[number, until] = w, b
        with np.errstate(all="ignore"):  # an overflow marks the run as diverged
            met = margins(fold.scores(fold.train, w, b), fold.data.y[fold.train])
        history.max_margin[number, until] = met.max()
        for losses, rows in ((history.train_loss, fold.train), (history.test_loss, fold.test)):
            losses[number, until] = fold.losses(rows, w[None], b[None], softmax=True)[0]

    def _fit_model(self) -> LogisticRegression:
        model = LogisticRegression(
            max_iter=MAX_ITERATIONS,
            fit_intercept=self.settings.fits_intercept,
            class_weight="balanced" if self.settings.balance else None,
        )
        train = self.fold.train
        # UserWarning covers ConvergenceWarning, and the one about having many small classes.
        with ignoring_warnings(UserWarning), np.errstate(all="ignore"):
            model.fit(self.fold.features(train), self.fold.data.y[train])
        self.converged = model.n_iter_.max() < MAX_ITERATIONS
        return model
