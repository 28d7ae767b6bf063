"""The one way to train: a generator of ever longer runs."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError
from ..steps import finish
from .descent import Descent, goes_ahead
from .folds import Fold
from .history import History, check_memory
from .metrics import positive_code
from .reference import MAX_ITERATIONS, Reference
from .run import Run
from .settings import Settings
from .splits import Split, check_split, make_splits, split_notes
from .threads import core_count, for_each

# About a tenth of a second of work. Chunks are cut by counted work and not by the clock, so that
# the same settings give the same run to the last bit.
CHUNK_WORK = 1e9


def cross_validate(data: Dataset, settings: Settings) -> Run:
    """Train a model on each fold, and return the Run.

    >>> from core import load_dataset
    >>> run = cross_validate(load_dataset("breast_cancer"), Settings(split="kfold"))
    >>> print(f"{run.scores().f1.mean():.4f}")
    0.9497
    """
    return finish(train(data, settings))


def check_run(data: Dataset, settings: Settings) -> None:
    """Raise InputError if this run is impossible. It costs next to nothing."""
    check_types(data, settings)
    check_split(data, settings)
    positive_code(data, settings.positive)
    check_memory(data, settings, _thread_count(data, settings))


def check_types(data: object, settings: object) -> None:
    if not isinstance(data, Dataset):
        raise InputError("data must be a Dataset. Make one with Dataset.from_arrays(X, y).")
    if not isinstance(settings, Settings):
        raise InputError("settings must be a Settings. From a dict, use Settings(**values).")


def train(data: Dataset, settings: Settings, splits: list[Split] | None = None) -> Generator[Run]:
    """Yield the run so far, as a stopped one, after each chunk of epochs. The last is whole."""
    check_run(data, settings)
    splits = splits or make_splits(data, settings)
    notes = split_notes(data, settings, splits)
    history = History.blank(data, settings, len(splits))
    kind = Reference if settings.trainer == "sklearn" else Descent
    learners: dict[int, Descent | Reference] = {}

    def advance(number: int, until: int) -> None:
        if number not in learners:
            learners[number] = kind(Fold.fit(data, splits[number], settings), settings)
        learners[number].record(until, history, number)

    n_threads, kept = _thread_count(data, settings), 1
    for until in chunk_ends(data, settings):
        for_each(partial(advance, until=until), len(splits), n_threads)
        folds = [learners[number].fold for number in range(len(splits))]
        checked, kept = kept, int(np.searchsorted(history.epochs, until, side="right"))
        overflow = history.first_overflow(checked, kept)
        if overflow is not None:
            note = _overflow_note(settings, int(history.epochs[overflow]))
            yield Run(data, settings, "diverged", [note, *notes], folds, history.head(overflow))
            return
        if until < settings.last_epoch and kept > 1:
            so_far = replace(settings, epochs=history.epochs[kept - 1])
            yield Run(data, so_far, "stopped", notes, folds, history.head(kept))
    if any(isinstance(one, Reference) and not one.converged for one in learners.values()):
        notes.append(
            f"scikit-learn had not converged after {MAX_ITERATIONS:,} iterations. "
            "Standardising the features usually helps."
        )
    yield Run(data, settings, "finished", notes, folds, history)


def chunk_ends(data: Dataset, settings: Settings) -> Iterator[int]:
    """Yield the epoch at which each chunk ends."""
    step = epochs_per_chunk(data, settings, settings.n_folds)
    yield from range(step, settings.last_epoch, step)
    yield settings.last_epoch


def epochs_per_chunk(data: Dataset, settings: Settings, n_models: int) -> int:
    n_rows, n_features = data.X.shape
    n_outputs = settings.n_outputs(data.n_classes)
    per_row = (n_outputs + 1) * (n_features + 10)
    if settings.rows_per_batch(n_rows) < 8 and not goes_ahead(settings, n_rows, n_outputs):
        per_row *= 3
    # An epoch's weights are held until the chunk ends, so they count even with few rows.
    return max(1, int(CHUNK_WORK / (n_models * max(n_rows, 100) * per_row)))


def _thread_count(data: Dataset, settings: Settings) -> int:
    # With more threads than cores, the system shares out five folds evenly between two cores.
    # That is no gain where a fold is over before its turn ends, nor worth the copy of the rows
    # that each of scikit-learn's threads holds.
    is_brief = epochs_per_chunk(data, settings, 50) > settings.epochs
    per_core = 1 if is_brief or settings.trainer == "sklearn" else 3
    return min(settings.n_folds, per_core * core_count())


def _overflow_note(settings: Settings, epoch: int) -> str:
    advice = "Lower the learning rate or the penalty, or scale the features."
    if settings.trainer == "sklearn":
        advice = "Scale the features."
    return f"Training diverged: its numbers had overflowed by epoch {epoch:,}. {advice}"
