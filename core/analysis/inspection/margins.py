"""Functional margins, and geometric ones: the distances that are left once ‖w‖ is divided out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ...arrays import Floats, Ints
from ...training.outputs import margins
from ...training.run import Run
from ..samples import sample_rows, sample_size
from .frames import affordable_records, held, held_scores, rivals, weights_by_class

MARGIN_BINS = 36
QUANTILES = (0.1, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Spread:
    """How a margin is spread over the rows, in each frame."""

    quantiles: Floats  # QUANTILES × frames
    edges: Floats  # One is 0, and the outer bins take in all beyond them.
    shares: Floats  # frames × bins

    @classmethod
    def of(cls, values: Floats) -> Spread:
        """values is frames × rows."""
        low, high = np.quantile(values[-1], [0.005, 0.995])
        width = (max(high, 0) - min(low, 0)) / MARGIN_BINS or 1.0
        edges = width * np.arange(min(low // width, 0) - 3, max(high // width, 0) + 4)
        bins = np.searchsorted(edges[1:-1], values)  # a tie counts as wrong
        counts = np.array([np.bincount(frame, minlength=len(edges) - 1) for frame in bins])
        return cls(np.quantile(values, QUANTILES, axis=1), edges, counts / values.shape[1])

    @property
    def median(self) -> Floats:
        return self.quantiles[1]


@dataclass(frozen=True, eq=False)
class Growth:
    records: Ints
    functional: Spread
    geometric: Spread
    length: Floats  # the median of the rows' ‖w‖, in each frame
    n_rows: int  # that were measured
    n_tested: int


def growth_records(run: Run, epoch: int | None) -> Ints:
    n_folds, n_outputs, n_features = run.coef.shape
    n_rows = min(len(run.data.y), sample_size(run.data))
    return affordable_records(run, epoch, n_rows, n_folds * n_outputs**2 * n_features / 2)


def growth_steps(run: Run, fold: int | None, records: Ints) -> Iterator[float | Growth]:
    numbers, pieces = run.fold_numbers(fold), []
    n_tested = sum(len(run.folds[number].test) for number in numbers)
    for number in numbers:
        test = run.folds[number].test
        rows = sample_rows(run.data, test, -(-sample_size(run.data) * len(test) // n_tested))
        frames = [margins_and_lengths(run, number, rows, at) for at in records]
        pieces.append(np.stack(frames, axis=1))
        yield len(pieces) / len(numbers)
    functional, lengths = np.concatenate(pieces, axis=-1)
    with np.errstate(all="ignore"):  # zero weights draw no boundary: call the distance 0
        geometric = held(np.where(lengths > 0, functional / lengths, 0))
    spreads = Spread.of(functional), Spread.of(geometric)
    yield Growth(records, *spreads, np.median(lengths, axis=1), lengths.shape[1], n_tested)


@np.errstate(all="ignore")
def margins_and_lengths(run: Run, number: int, rows: Ints, at: int) -> tuple[Floats, Floats]:
    """Return each row's margin, and the ‖w‖ that makes it a distance to the boundary.

    With several outputs, the boundary that counts lies between the true class and its best rival,
    and its w is the difference of their weights.
    """
    scores, y = held_scores(run, number, rows, at), run.data.y[rows]
    w = weights_by_class(run.history.w[number, at])
    unit = np.abs(w).max() or 1  # so that no square overflows
    lengths = held(unit * squareform(pdist(w / unit)))
    return margins(scores, y), lengths[y, rivals(scores, y)]
