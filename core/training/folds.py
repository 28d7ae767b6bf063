"""One fold: its rows, its scaler, and what a model makes of them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from .kernels.blocks import BLOCK, add_binary_losses, add_losses
from .kernels.rows import Scaler
from .kernels.vectors import padded_zeros
from .scaling import fit_scaler, scaled, scaled_pieces
from .settings import Settings
from .splits import Split
from .threads import core_count, for_each

_SHARE_ROWS = 10_000  # more rows than this are scored by several threads
_CACHED_NUMBERS = 2**15  # models are scored a few at a time, to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Fold:
    data: Dataset
    train: Ints
    test: Ints
    scaler: Scaler

    @classmethod
    def fit(cls, data: Dataset, split: Split, settings: Settings) -> Fold:
        return cls(data, split.train, split.test, fit_scaler(data, split.train, settings))

    @property
    def is_tame(self) -> bool:
        """Whether the scaled features are small enough that no sum of their products overflows."""
        size = float(self.data.magnitudes.max()) * float(self.scaler.factor.max())
        return size < 1e100

    def features(self, rows: Ints) -> Floats:
        """Return these rows as the fold's model sees them: filled and scaled."""
        return scaled(self.data.X, rows, self.scaler)

    def scores(self, rows: Ints, w: Floats, b: Floats) -> Floats:
        """Return w·x + b as outputs × rows. Leading axes of w and b, such as epochs, are kept."""
        flat = w.reshape(-1, w.shape[-1])
        scores = np.empty((len(flat), len(rows)))

        def score_share(number: int) -> None:
            share = slice(number * _SHARE_ROWS, (number + 1) * _SHARE_ROWS)
            for place, piece in scaled_pieces(self.data.X, rows[share], self.scaler, len(flat)):
                scores[:, share][:, place] = flat @ piece.T

        for_each(score_share, math.ceil(len(rows) / _SHARE_ROWS), core_count())
        scores += b.reshape(-1, 1)
        return scores.reshape(*b.shape, len(rows))

    def losses(self, rows: Ints, w: Floats, b: Floats, softmax: bool) -> Floats:
        """Return the mean log loss of each model in a stack (models × outputs × features)."""
        X, y, (n_models, n_outputs, n_features) = self.data.X, self.data.y, w.shape
        step = max(1, min(n_models, _CACHED_NUMBERS // (n_outputs * (n_features + BLOCK))))
        x, scores = padded_zeros(BLOCK, n_features), padded_zeros(step * n_outputs, BLOCK)
        labels, losses = np.empty(BLOCK, np.int64), np.zeros(n_models)
        for start in range(0, n_models, step):
            some = slice(start, start + step)
            lines, intercepts = w[some].flatten().reshape(-1, n_features), b[some].flatten()
            given = X, y, rows, self.scaler, lines, intercepts, x, scores, labels
            if n_outputs == 1:
                add_binary_losses(*given, losses[some])
            else:
                add_losses(*given, losses[some], softmax)
        return losses
