"""What a run remembers of its epochs, and whether that fits in memory."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import psutil

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from ..errors import InputError
from .settings import MAX_EPOCHS, Settings

HISTORY_BYTES = 200_000_000
DENSE_EPOCHS = 1000


@dataclass(frozen=True, eq=False)
class History:
    """Each array but the first is folds × recorded epochs × …"""

    epochs: Ints
    w: Floats
    b: Floats
    max_margin: Floats
    train_loss: Floats
    test_loss: Floats

    @classmethod
    def blank(cls, data: Dataset, settings: Settings, n_folds: int) -> History:
        """Return a history in which only epoch 0 is true: zero weights, all classes as likely."""
        epochs = recorded_epochs(data, settings)
        shape = n_folds, len(epochs)
        outputs = settings.n_outputs(data.n_classes)
        w, b = np.zeros((*shape, outputs, data.X.shape[1])), np.zeros((*shape, outputs))
        untrained = np.full(shape, np.log(data.n_classes))
        return cls(epochs, w, b, np.zeros(shape), untrained, untrained.copy())

    def head(self, count: int) -> History:
        """Return the first count records, as views."""
        arrays = (self.w, self.b, self.max_margin, self.train_loss, self.test_loss)
        return History(self.epochs[:count], *(array[:, :count] for array in arrays))

    def first_overflow(self, start: int, stop: int) -> int | None:
        """Return the first record in this range with a number that is not finite, if any."""
        finite = np.isfinite(self.w[:, start:stop]).all(axis=(0, 2, 3))
        finite &= np.isfinite(self.b[:, start:stop]).all(axis=(0, 2))
        for curve in (self.max_margin, self.train_loss, self.test_loss):
            finite &= np.isfinite(curve[:, start:stop]).all(axis=0)
        return None if finite.all() else start + int(np.argmin(finite))


def recorded_epochs(data: Dataset, settings: Settings) -> Ints:
    """Return every epoch up to 1,000 and then about one in each 1% more, if there is room."""
    room = max(2, HISTORY_BYTES // _record_bytes(data, settings))
    last = settings.last_epoch
    epochs = _ladder()[_ladder() < last]
    if len(epochs) >= room:
        # Gaps of 1, then growing by a constant ratio, so that the early epochs stay densest.
        steps = np.arange(room - 1)
        epochs = steps + ((last - room + 2) ** (steps / (room - 1))).astype(np.int64) - 1
    return np.append(epochs, last)


def check_memory(data: Dataset, settings: Settings, n_threads: int) -> None:
    """Refuse a run that the machine cannot hold, before any of it is allocated."""
    n_rows = len(data.y)
    record = _record_bytes(data, settings)
    needed = max(2 * record, min(HISTORY_BYTES, record * (settings.last_epoch + 1)))
    needed += 3 * record + 8 * n_rows * settings.n_folds  # the live models, and each fold's rows
    if settings.trainer == "sklearn":  # it needs a scaled copy, and arrays of rows × classes
        needed += n_threads * (data.X.nbytes + 32 * n_rows * data.n_classes)
    if 2 * record > HISTORY_BYTES:
        raise InputError(
            f"{settings.n_folds} folds × {data.n_classes} classes × {data.X.shape[1]:,} features "
            f"is too large: the weights would not fit a run's {HISTORY_BYTES // 10**6} MB of "
            f"memory. Choose {HISTORY_BYTES * settings.n_folds // (2 * record)} folds or fewer."
        )
    if needed > 2**24 and needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"This run needs about {needed / 1e9:.2f} GB of memory and {free / 1e9:.2f} GB is "
            "free. Choose fewer folds or epochs, another trainer, or a sample of the rows."
        )


def _record_bytes(data: Dataset, settings: Settings) -> int:
    weights = settings.n_outputs(data.n_classes) * (data.X.shape[1] + 1)
    return 8 * settings.n_folds * (weights + 3)


@lru_cache
def _ladder() -> Ints:
    epochs = list(range(DENSE_EPOCHS + 1))
    while epochs[-1] < MAX_EPOCHS:
        gap = epochs[-1] // 1000 * 10  # a round number, so that 2,000 or 5,000 is met
        epochs.append(min(epochs[-1] + gap, (epochs[-1] // 1000 + 1) * 1000))
    return np.array(epochs)
