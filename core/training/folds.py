"""One fold: its rows, its scaler, and what a model makes of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from .kernels.loss import mean_log_losses
from .kernels.rows import Scaler
from .scaling import fit_scaler, scaled, scaled_pieces
from .settings import Settings
from .splits import Split


@dataclass(frozen=True, eq=False)
class Fold:
    data: Dataset
    train: Ints
    test: Ints
    scaler: Scaler

    @classmethod
    def fit(cls, data: Dataset, split: Split, settings: Settings) -> Fold:
        return cls(data, split.train, split.test, fit_scaler(data, split.train, settings))

    def features(self, rows: Ints) -> Floats:
        """Return these rows as the fold's model sees them: filled and scaled."""
        return scaled(self.data.X, rows, self.scaler)

    def scores(self, rows: Ints, w: Floats, b: Floats) -> Floats:
        """Return w·x + b as outputs × rows. Leading axes of w and b, such as epochs, are kept."""
        flat = w.reshape(-1, w.shape[-1])
        scores = np.empty((len(flat), len(rows)))
        for place, piece in scaled_pieces(self.data.X, rows, self.scaler, len(flat)):
            scores[:, place] = flat @ piece.T
        scores += b.reshape(-1, 1)
        return scores.reshape(*b.shape, len(rows))

    def losses(self, rows: Ints, w: Floats, b: Floats, softmax: bool) -> Floats:
        """Return the mean log loss of each model in a stack (models × outputs × features)."""
        w, b = np.require(w, requirements=["C", "W"]), np.require(b, requirements=["C", "W"])
        return mean_log_losses(self.data.X, self.data.y, rows, self.scaler, w, b, softmax)
