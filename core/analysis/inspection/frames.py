"""What the views share: how many epochs to play, and numbers that a diverged run cannot break.

A view's slow work is a generator. It yields the share that is done, and at last its result.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints
from ...training.run import Run
from ..replay import FRAME_WORK, frame_records

MOST_FRAMES = 51
FEWEST_FRAMES = 6
LARGEST = 1e300


def affordable_records(run: Run, epoch: int | None, n_rows: int, other_work: float = 0) -> Ints:
    """Return the records to play, where a frame scores n_rows and does other_work besides."""
    n_outputs, n_features = run.coef.shape[1:]
    work = n_rows * n_outputs * (n_features / 8 + 20) + other_work
    return frame_records(run, epoch, int(np.clip(FRAME_WORK / work, FEWEST_FRAMES, MOST_FRAMES)))


def held(values: Floats) -> Floats:
    """Return finite values, small enough that their differences cannot overflow."""
    return np.nan_to_num(values).clip(-LARGEST, LARGEST)


def held_scores(run: Run, fold: int, rows: Ints, at: int | Ints) -> Floats:
    """Return a fold's scores for any rows, at one record or at each of several."""
    with np.errstate(all="ignore"):
        return held(run.folds[fold].scores(rows, run.history.w[fold, at], run.history.b[fold, at]))


def scored_pieces(run: Run, fold: int, at: int | Ints) -> Iterator[tuple[Ints, Floats]]:
    """Yield a fold's test rows with their scores, a few megabytes at a time."""
    test = run.folds[fold].test
    for rows in np.array_split(test, 1 + len(test) * run.history.b[fold, at].size // 2**20):
        yield rows, held_scores(run, fold, rows, at)


def rivals(scores: Floats, y: Ints) -> Ints:
    """Return each row's best class other than its own. scores is … × outputs × rows."""
    if scores.shape[-2] == 1:
        return np.broadcast_to(1 - y, scores[..., 0, :].shape)
    is_true = np.arange(scores.shape[-2])[:, None] == y
    return np.where(is_true, -np.inf, scores).argmax(axis=-2)


def weights_by_class(w: Floats) -> Floats:
    """Return … × classes × features. One output is the second class's score; the first's is 0."""
    return np.concatenate([np.zeros_like(w), w], axis=-2) if w.shape[-2] == 1 else w


def with_intercept(w: Floats, b: Floats) -> Floats:
    """Return the weights with the intercept as one more: that of a feature which is always 1."""
    return np.concatenate([w, b[..., None]], axis=-1)
