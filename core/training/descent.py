"""Drive the descent kernels for one fold, some epochs at a time."""

import numpy as np

from ..arrays import Floats, Ints
from .folds import Fold
from .history import History
from .kernels.blocks import BLOCK
from .kernels.descent import Model, Path, Rule, descend_by_batch, descend_by_row
from .kernels.shortcuts import descend_ahead
from .kernels.vectors import padded_zeros
from .settings import Settings


def make_rule(fold: Fold, settings: Settings) -> Rule:
    class_weights = np.ones(fold.data.n_classes)
    if settings.balance:  # rows / (classes · rows of this class), over the classes that occur
        counts = np.bincount(fold.data.y[fold.train], minlength=fold.data.n_classes)
        class_weights = len(fold.train) / (np.count_nonzero(counts) * np.maximum(counts, 1))
    return Rule(
        settings.uses_softmax,
        settings.fits_intercept,
        settings.rows_per_batch(len(fold.train)),
        settings.sums_loss,
        settings.l2,
        settings.momentum,
        class_weights,
    )


def rate_factors(settings: Settings, done: int, n_epochs: int) -> Floats:
    """Return what the schedule multiplies the rate by, in the n_epochs after epoch done."""
    if settings.schedule == "constant":
        return np.ones(n_epochs)
    return 1 / np.sqrt(np.arange(done + 1, done + n_epochs + 1))


def goes_ahead(settings: Settings, n_rows: int, n_outputs: int) -> bool:
    """Whether these settings are the simple kind that descend_ahead can train."""
    by_row = settings.rows_per_batch(n_rows) == 1
    return by_row and n_outputs == 1 and settings.momentum == 0 and settings.scaling != "row_l2"


class RowOrders:
    """The order in which each epoch meets a fold's training rows."""

    def __init__(self, fold: Fold, settings: Settings) -> None:
        self._rows = fold.train
        self._random = np.random.default_rng(settings.seed) if settings.shuffle_rows else None

    def draw(self, n_epochs: int) -> Ints:
        """Return the next epochs' orders, a line each, or one line if they are all the same."""
        if self._random is None:
            return self._rows[None]
        orders = np.tile(self._rows, (n_epochs, 1))
        return self._random.permuted(orders, axis=1, out=orders)  # one permutation() a line


class Descent:
    """One fold's model while it trains."""

    def __init__(self, fold: Fold, settings: Settings) -> None:
        self.fold, self.settings = fold, settings
        self.rule = make_rule(fold, settings)
        self.orders = RowOrders(fold, settings)
        shape = settings.n_outputs(fold.data.n_classes), fold.data.X.shape[1]
        self.model = Model(np.zeros(shape), np.zeros(shape[0]), np.zeros(shape), np.zeros(shape[0]))
        self.epoch = 0
        self.max_margin = 0.0

    def advance(self, n_epochs: int) -> Path:
        """Train n_epochs more. In the path returned, max_margin covers all epochs so far."""
        rates = self.settings.learning_rate * rate_factors(self.settings, self.epoch, n_epochs)
        path = self.descend(self.orders.draw(n_epochs), rates)
        path.max_margin[0] = max(path.max_margin[0], self.max_margin)
        np.maximum.accumulate(path.max_margin, out=path.max_margin)
        self.epoch += n_epochs
        self.max_margin = path.max_margin[-1]
        return path

    def descend(self, orders: Ints, rates: Floats) -> Path:
        """Move the model through the given rows, once for each rate."""
        shape = (len(rates), *self.model.w.shape)
        path = Path(np.empty(shape), np.empty(shape[:2]), np.empty(shape[0]), np.empty(shape[0]))
        data, rule = self.fold.data, self.rule
        if rule.batch_size > 1:
            loop, n_lines = descend_by_batch, BLOCK
        elif (
            goes_ahead(self.settings, len(self.fold.train), len(self.model.w)) and self.fold.is_tame
        ):
            loop, n_lines = descend_ahead, 2
        else:
            loop, n_lines = descend_by_row, 1
        room = padded_zeros(n_lines, data.X.shape[1])
        loop(data.X, data.y, orders, self.fold.scaler, rule, rates, self.model, path, room)
        return path

    def state(self) -> tuple[Floats, Floats, Floats]:
        """Return w, b and the largest margin so far, each as a stack of one model."""
        return self.model.w[None], self.model.b[None], np.array([self.max_margin])

    def record(self, until: int, history: History, number: int) -> None:
        """Train up to an epoch, and write the recorded epochs on the way to fold `number`."""
        done, fold = self.epoch, self.fold
        path = self.advance(until - done)
        due = slice(*np.searchsorted(history.epochs, [done, until], side="right"))
        steps = history.epochs[due] - done - 1
        if not len(steps):
            return
        w, b = path.w[steps], path.b[steps]
        history.w[number, due], history.b[number, due] = w, b
        history.max_margin[number, due] = path.max_margin[steps]
        history.test_loss[number, due] = fold.losses(fold.test, w, b, self.rule.softmax)

        # With all rows in one batch, the loss met in an epoch is the previous epoch's result.
        one_batch = self.rule.batch_size == len(fold.train) > 1
        known = np.count_nonzero(steps + 1 < len(path.met_loss)) if one_batch else 0
        losses = history.train_loss[number, due]
        losses[:known] = path.met_loss[steps[:known] + 1]
        if known < len(steps):
            losses[known:] = fold.losses(fold.train, w[known:], b[known:], self.rule.softmax)
