"""Read rows of the one shared X, filling and scaling them on the way."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from .compiler import inlined, kernel

# Rows are scaled this many at a time: few enough to stay in the processor's cache.
BLOCK = 256


class Scaler(NamedTuple):
    """A value x becomes (x − shift) · factor, with fill in place of a missing x."""

    fill: Floats
    shift: Floats
    factor: Floats
    unit_rows: bool  # then bring each row to length 1


@inlined
def read_row(X: Floats, row: int, scaler: Scaler, out: Floats, at: int) -> None:
    """Write the scaled X[row] to out[at]."""
    fill, shift, factor, unit_rows = scaler
    for j in range(X.shape[1]):
        value, stand_in = X[row, j], fill[j]
        out[at, j] = ((stand_in if math.isnan(value) else value) - shift[j]) * factor[j]
    if unit_rows:
        squares = 0.0
        for j in range(X.shape[1]):
            squares += out[at, j] * out[at, j]
        length = math.sqrt(squares) if squares > 0 else 1.0
        for j in range(X.shape[1]):
            out[at, j] /= length


@kernel
def read_rows(X: Floats, rows: Ints, scaler: Scaler, out: Floats) -> None:
    """Write the scaled X[rows] to the start of out."""
    for i in range(len(rows)):
        read_row(X, rows[i], scaler, out, i)


@kernel
def column_summary(X: Floats, rows: Ints, scaler: Scaler) -> tuple[Floats, Floats, Floats]:
    """Return each column's largest absolute value, mean and variance over the scaled rows.

    One pass, by Welford's update, which keeps its digits where the mean dwarfs the spread.
    """
    n_features = X.shape[1]
    x = np.empty((1, n_features))
    largest, mean, squares = np.zeros(n_features), np.zeros(n_features), np.zeros(n_features)
    for i in range(len(rows)):
        read_row(X, rows[i], scaler, x, 0)
        share = 1 / (i + 1)
        for j in range(n_features):
            largest[j] = max(largest[j], abs(x[0, j]))
            gap = x[0, j] - mean[j]
            mean[j] += gap * share
            squares[j] += gap * gap * (1 - share)
    for j in range(n_features):
        squares[j] /= len(rows)
    return largest, mean, squares
