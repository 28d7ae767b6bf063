"""Drive the kernel that trains many rates and penalties on one fold at once."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .descent import RowOrders, make_rule, rate_factors
from .folds import Fold
from .kernels.shortcuts import descend_side_by_side
from .kernels.vectors import padded_zeros
from .settings import Settings


class SideBySide:
    """Models that differ only in learning_rate and l2. They learn by row, without momentum."""

    def __init__(self, fold: Fold, models: Sequence[Settings]) -> None:
        self.fold, self.settings, self.count = fold, models[0], len(models)
        self.rule = make_rule(fold, self.settings)
        self.orders = RowOrders(fold, self.settings)
        self._rates, self._l2, self._max_margin = padded_zeros(3, self.count)
        self._rates[: self.count] = [model.learning_rate for model in models]
        self._l2[: self.count] = [model.l2 for model in models]
        n_outputs = self.settings.n_outputs(fold.data.n_classes)
        self._w = padded_zeros(n_outputs, fold.data.X.shape[1] + 1, self.count)
        self.epoch = 0

    def advance(self, n_epochs: int) -> None:
        data = self.fold.data
        rates = np.outer(rate_factors(self.settings, self.epoch, n_epochs), self._rates)
        source = data.X, data.y, self.orders.draw(n_epochs), self.fold.scaler
        room = padded_zeros(2, data.X.shape[1]), padded_zeros(len(self._w), self.count)
        descend_side_by_side(*source, self.rule, rates, self._l2, self._w, self._max_margin, *room)
        self.epoch += n_epochs

    def state(self) -> tuple[Floats, Floats, Floats]:
        """Return w (models × outputs × features), b, and each model's largest margin so far."""
        weights = self._w[..., : self.count].transpose(2, 0, 1)
        return weights[..., :-1], weights[..., -1], self._max_margin[: self.count]
