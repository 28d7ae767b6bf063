"""Let a sample of the rows stand in for a large table."""

import numpy as np

from ..arrays import Ints
from ..data.dataset import Dataset

SAMPLE_ROWS = 10_000
SAMPLE_CELLS = 1_000_000
MIN_SAMPLE_ROWS = 500


def sample_size(data: Dataset) -> int:
    """Return how many of this table's rows can be worked on in a moment."""
    return min(SAMPLE_ROWS, max(MIN_SAMPLE_ROWS, SAMPLE_CELLS // data.X.shape[1]))


def sample_rows(data: Dataset, rows: Ints, count: int) -> Ints:
    """Return a seeded draw of about count rows, in their order, that loses no class."""
    if len(rows) <= count:
        return rows
    drawn = np.random.default_rng(0).choice(len(rows), count, replace=False)
    first_of_each_class = np.unique(data.y[rows], return_index=True)[1]
    return rows[np.union1d(drawn, first_of_each_class)]
