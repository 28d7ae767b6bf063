"""A run's scores, predictions and weights as CSV that is safe to open in a spreadsheet."""

import re

import numpy as np
import pandas as pd

from ..training.run import Run

# A spreadsheet runs a cell that starts with one of these signs. One that splits on semicolons or
# tabs ignores our quotes, so a cell can also start after those, or after a line break.
_FORMULA_START = re.compile(
    r'^(?=[\t\r\n])|(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|["\0])*[=+\-@＝＋－＠])'
)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def scores_csv(run: Run, epoch: int | None = None) -> str:
    """Return run.scores(), a line a fold."""
    return _csv(run.scores(epoch).reset_index())


def predictions_csv(run: Run, epoch: int | None = None) -> str:
    """Return run.predictions(), led by each row's number in its file where that is known."""
    table = run.predictions(epoch)
    if run.data.table is not None:
        table.insert(0, "file_row", run.data.table.index[table["row"]])
    return _csv(table)


def weights_csv(run: Run, epoch: int | None = None) -> str:
    """Return a line for each fold and output: the class it speaks for, and its weights.

    The weights apply to the scaled features. A lone output speaks for the second class.
    """
    at = run.record_of(epoch)
    w, b = run.history.w[:, at], run.history.b[:, at]
    n_folds, n_outputs, n_features = w.shape
    outputs = pd.DataFrame(
        {
            "fold": np.arange(n_folds).repeat(n_outputs),
            "class": run.data.class_names[-n_outputs:] * n_folds,
            "intercept": b.ravel(),
        }
    )
    weights = pd.DataFrame(w.reshape(-1, n_features), columns=run.data.feature_names)
    return _csv(pd.concat([outputs, weights], axis=1))


def _csv(table: pd.DataFrame) -> str:
    for position, dtype in enumerate(table.dtypes):  # by position, as names may repeat
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, position]
            safe = {text: _as_text(str(text)) for text in column.unique()}
            table.isetitem(position, column.map(safe))
    header = [_as_text(name) for name in table.columns]
    return table.to_csv(index=False, header=header, lineterminator="\r\n")


def _as_text(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run.

    >>> [_as_text(text) for text in ("=1+1", "-1", "a-b")]
    ["'=1+1", '-1', 'a-b']
    """
    return text if _NUMBER.fullmatch(text) else _FORMULA_START.sub("'", text)
