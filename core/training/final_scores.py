"""Score many settings on one fold, without the curves that make up most of a run's cost."""

from collections.abc import Generator, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from .descent import Descent
from .folds import Fold
from .metrics import METRICS, confusion_metrics, count_confusions, positive_code
from .outputs import predicted_classes
from .settings import Settings
from .splits import Split, split_key
from .train import epochs_per_chunk, train

SCORES = (*METRICS, "log_loss", "max_margin")
# Scores below this cannot overflow, and neither can the losses that are summed from them.
SAFE_SCORE = 1e300


def training_key(data: Dataset, settings: Settings) -> tuple[Any, ...]:
    """Return a value that two Settings share when one training serves both.

    They may differ in epochs, in the positive class, and in whatever their trainer ignores.
    """
    fitted_on = None if settings.scaling in ("none", "row_l2") else settings.scale_on
    key = split_key(settings), settings.scaling, fitted_on, settings.fits_intercept
    if settings.trainer == "sklearn":
        return *key, settings.balance
    batch_size = settings.rows_per_batch(len(data.y))
    return (
        *key,
        settings.balance,
        settings.uses_softmax,
        batch_size,
        settings.sums_loss and batch_size > 1,
        settings.seed if settings.shuffle_rows else None,
        settings.schedule,
        settings.momentum,
        settings.l2,
        settings.learning_rate,
    )


def final_scores(
    data: Dataset, split: Split, cells: Sequence[Settings]
) -> Generator[None, None, Floats]:
    """Return cells × SCORES, with NaN for a cell that diverges. All share a training_key."""
    if cells[0].trainer == "sklearn":
        return (yield from _from_runs(data, split, cells))
    fold = Fold.fit(data, split, cells[0])
    descent, reach = Descent(fold, cells[0]), _reach(fold)
    step = epochs_per_chunk(data, cells[0], 1)
    table, largest = np.full((len(cells), len(SCORES)), np.nan), 0.0
    for epochs in sorted({cell.epochs for cell in cells}):
        while descent.epoch < epochs:
            path = descent.advance(min(step, epochs - descent.epoch))
            if not np.isfinite(path.w[-1]).all():
                return table
            with np.errstate(all="ignore"):
                bound = np.abs(path.w).max(axis=0) @ reach + np.abs(path.b).max(axis=0)
            largest = np.max([largest, bound.max(), descent.max_margin])
            yield
        due = [at for at, cell in enumerate(cells) if cell.epochs == epochs]
        if not largest < SAFE_SCORE:
            table[due] = yield from _from_runs(data, split, [cells[at] for at in due])
            continue
        w, b = descent.model.w[None], descent.model.b[None]
        confusion = _confusions(fold, w, b)[0]
        loss = fold.losses(fold.test, w, b, cells[0].uses_softmax)[0]
        for at in due:
            metrics = confusion_metrics(confusion, positive_code(data, cells[at].positive))
            table[at] = *metrics.values(), loss, descent.max_margin
    return table


def _from_runs(
    data: Dataset, split: Split, cells: Sequence[Settings]
) -> Generator[None, None, Floats]:
    """Train once in the usual way, for cells that differ in nothing but the positive class."""
    for run in train(data, cells[0], [split]):  # noqa: B007
        yield
    if run.status == "diverged":
        return np.full((len(cells), len(SCORES)), np.nan)
    return np.vstack([run.with_positive(cell.positive).scores()[list(SCORES)] for cell in cells])


def _reach(fold: Fold) -> Floats:
    """Return a bound on each scaled column's size."""
    if fold.scaler.unit_rows:
        return np.ones(fold.data.X.shape[1])
    with np.errstate(over="ignore"):
        return (fold.data.magnitudes + np.abs(fold.scaler.shift)) * fold.scaler.factor


def _confusions(fold: Fold, w: Floats, b: Floats) -> Ints:
    """Return models × true × predicted counts on the test rows."""
    step, y = max(1, 2**19 // b.size), fold.data.y
    parts = (fold.test[start : start + step] for start in range(0, len(fold.test), step))
    counts = (
        count_confusions(y[rows], predicted_classes(fold.scores(rows, w, b)), fold.data.n_classes)
        for rows in parts
    )
    return sum(counts, start=np.zeros(1, np.int64))
