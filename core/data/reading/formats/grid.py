"""Rows of any length as a Grid."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa

from ...limits import check_file_shape
from ..layout import Grid
from .source import SPARE_ROWS

BATCH_CELLS = 500_000  # Python strings are large, so only so many exist at a time


def grid_from_rows(rows: Iterable[list[str]]) -> Grid:
    """Number the rows from 1, and keep those that hold something."""
    filled = ((number, row) for number, row in enumerate(rows, 1) if any(row))
    numbers: list[int] = []
    lengths: list[int] = []
    batches, width, batch_rows = [], 1, 100
    while batch := list(islice(filled, batch_rows)):
        numbers += [number for number, _ in batch]
        lengths += [len(row) for _, row in batch]
        width = max(width, *lengths[-len(batch) :])
        check_file_shape(max(len(numbers) - SPARE_ROWS, 0), width)
        batches.append(_columns([row for _, row in batch]))
        batch_rows = BATCH_CELLS // width
    columns = [
        pa.chunked_array(
            [batch[j] if j < len(batch) else pa.repeat("", len(batch[0])) for batch in batches],
            pa.string(),
        )
        for j in range(width)
    ]
    return Grid(columns, np.array(numbers, dtype=np.int64), np.array(lengths, dtype=np.int64))


def _columns(rows: list[list[str]]) -> list[pa.Array]:
    lists = pa.array([*rows, [""]], pa.list_(pa.string()))
    starts, ends = lists.offsets.to_numpy()[:-2], lists.offsets.to_numpy()[1:-1]
    blank = ends[-1]
    return [
        lists.values.take(np.where(starts + j < ends, starts + j, blank))
        for j in range((ends - starts).max())
    ]
