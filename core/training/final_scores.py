"""Score many settings on one fold, without the curves that make up most of a run's cost."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..data.dataset import Dataset
from .descent import Descent
from .folds import Fold
from .history import recorded_epochs
from .kernels.vectors import WIDTH
from .metrics import METRICS, confusion_metrics, count_confusions, positive_code
from .outputs import predicted_classes
from .settings import Settings
from .side_by_side import SideBySide
from .splits import Split, split_key
from .train import epochs_per_chunk, train

SCORES = (*METRICS, "log_loss", "max_margin")
FEWEST_SIDE_BY_SIDE = 4  # fewer models are quicker one by one

Scoring = Generator[None, None, Floats]  # pauses now and then, and returns cells × SCORES


def teams(data: Dataset, cells: Sequence[Settings]) -> Iterator[list[int]]:
    """Yield the places of the cells that train together. Teams with the same split come in a row.

    A team is one model, or a few that can go side by side. A model's cells differ only in epochs,
    in the positive class and in whatever their trainer ignores.
    """
    for same_split in _grouped(range(len(cells)), lambda at: split_key(cells[at])):
        for alike in _grouped(same_split, lambda at: _training_key(data, cells[at])):
            models = _grouped(alike, lambda at: _model_key(cells[at]))
            size = _team_size(data, cells[alike[0]])
            for start in range(0, len(models), size):
                team = models[start : start + size]
                if len(team) < FEWEST_SIDE_BY_SIDE:
                    yield from team
                else:
                    yield [at for model in team for at in model]


def final_scores(data: Dataset, split: Split, cells: Sequence[Settings]) -> Scoring:
    """Score one team on one fold. A cell that diverges there is NaN."""
    models = _grouped(range(len(cells)), lambda at: _model_key(cells[at]))
    table = np.empty((len(cells), len(SCORES)))
    if not _may_swing(cells[0]):
        fold = Fold.fit(data, split, cells[0])
        if fold.is_tame:
            yield from _score_directly(fold, cells, models, table)
            return table
    for places in models:
        table[places] = yield from _from_runs(data, split, [cells[at] for at in places])
    return table


def _grouped(places: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    groups = defaultdict(list)
    for at in places:
        groups[key(at)].append(at)
    return list(groups.values())


def _training_key(data: Dataset, cell: Settings) -> Hashable:
    """Return all that shapes a training on a given split, apart from its _model_key."""
    fitted_on = None if cell.scaling in ("none", "row_l2") else cell.scale_on
    shared = cell.scaling, fitted_on, cell.fits_intercept, cell.balance
    if cell.trainer == "sklearn":
        return shared
    batch_size = cell.rows_per_batch(len(data.y))
    batches = batch_size, cell.sums_loss and batch_size > 1, cell.shuffle_rows and (cell.seed,)
    return shared, batches, cell.uses_softmax, cell.schedule, cell.momentum, _may_swing(cell)


def _model_key(cell: Settings) -> Hashable:
    return None if cell.trainer == "sklearn" else (cell.learning_rate, cell.l2)


def _team_size(data: Dataset, cell: Settings) -> int:
    if cell.uses_softmax or cell.momentum or cell.rows_per_batch(len(data.y)) > 1:
        return 1
    return 4 * WIDTH if data.n_classes == 2 else WIDTH  # more would not fit the nearest cache


def _may_swing(cell: Settings) -> bool:
    """Whether weights might grow exponentially, as when the penalty throws them past zero.

    Otherwise each step is bounded, and with tame features no run is long enough to overflow.
    """
    return cell.trainer == "sklearn" or cell.learning_rate * cell.l2 > 1


def _score_directly(
    fold: Fold, cells: Sequence[Settings], models: list[list[int]], table: Floats
) -> Generator[None]:
    """Fill in the table for cells that cannot diverge."""
    data, first = fold.data, cells[0]
    model_of = {at: model for model, places in enumerate(models) for at in places}
    learner: Descent | SideBySide = (
        SideBySide(fold, [cells[places[0]] for places in models])
        if len(models) > 1
        else Descent(fold, first)
    )
    step = epochs_per_chunk(data, first, 2 + len(models) // 4)
    by_length = sorted(range(len(cells)), key=lambda at: cells[at].epochs)
    for due in _grouped(by_length, lambda at: (cells[at].epochs, cells[at].positive)):
        cell = cells[due[0]]
        while learner.epoch < cell.epochs:
            learner.advance(min(step, cell.epochs - learner.epoch))
            yield
        w, b, max_margin = (array[[model_of[at] for at in due]] for array in learner.state())
        metrics = confusion_metrics(_confusions(fold, w, b), positive_code(data, cell.positive))
        losses = fold.losses(fold.test, w, b, cell.uses_softmax)
        table[due] = np.column_stack([*(metrics[name] for name in METRICS), losses, max_margin])


def _confusions(fold: Fold, w: Floats, b: Floats) -> Ints:
    """Return models × true × predicted counts on the test rows."""
    y, n_classes, step = fold.data.y, fold.data.n_classes, max(1, 2**19 // b.size)
    counts = np.zeros((len(w), n_classes, n_classes), np.int64)
    for start in range(0, len(fold.test), step):
        rows = fold.test[start : start + step]
        counts += count_confusions(y[rows], predicted_classes(fold.scores(rows, w, b)), n_classes)
    return counts


def _from_runs(data: Dataset, split: Split, cells: Sequence[Settings]) -> Scoring:
    """Score one model's cells from a whole run, which knows at which epoch it diverged."""
    table = np.full((len(cells), len(SCORES)), np.nan)
    trained = np.empty(0, np.int64)
    for at in sorted(range(len(cells)), key=lambda at: -cells[at].epochs):
        epochs = recorded_epochs(data, cells[at])
        if not np.array_equal(epochs, trained[: len(epochs)]):  # else the longer run has it all
            trained = epochs
            for run in train(data, cells[at], [split]):  # noqa: B007
                yield
        if epochs[-1] <= run.epochs[-1]:
            scores = run.with_positive(cells[at].positive).scores(epochs[-1])
            table[at] = scores.loc[0, list(SCORES)]
    return table
