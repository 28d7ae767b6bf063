"""From a Table and the user's choices to a Dataset."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import Floats, Ints
from ...errors import InputError
from ..dataset import Dataset
from ..limits import check_size
from .columns import KINDS, Kinds, Reading, read_columns
from .formats import open_table
from .formats.source import Source
from .labels import Labels, likeliest_target, read_labels
from .notes import feature_notes, left_out_notes
from .table import Cells, ColumnKey, Table, unique_names
from .wording import quoted

BLOCK_ROWS = 8_192  # X is filled a block at a time, so that the block stays in the cache


def read_table(
    source: Source,
    *,
    target: ColumnKey | None = None,
    ignore: Iterable[ColumnKey] = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    kinds: Kinds = None,
    classes: Iterable[object] | None = None,
) -> Dataset:
    """Read a path or file object: delimited text, xlsx, Parquet, ARFF, LIBSVM or .npz.

    Columns go by name or by position from 0, and None lets the reader decide. target is the label
    column, ignore the columns to leave out, and classes the labels whose rows to keep. header says
    whether the table has column names. kinds maps columns to “number”, “number_point” (1,234.5),
    “number_comma” (1.234,5), “category”, “category_exact” (no spellings merged) or “left_out”.
    The result's notes say what was done.

    >>> import io
    >>> data = read_table(io.StringIO("size;pet\\n1,5;cat\\n4,25;dog\\n"))
    >>> data.X.tolist(), data.class_names
    ([[1.5], [4.25]], ['cat', 'dog'])
    """
    table = open_table(source, sheet, header)
    return to_dataset(table, target=target, ignore=ignore, kinds=kinds, classes=classes)


def to_dataset(
    table: Table,
    *,
    target: ColumnKey | None = None,
    ignore: Iterable[ColumnKey] = (),
    kinds: Kinds = None,
    classes: Iterable[object] | None = None,
) -> Dataset:
    """Apply the choices that read_table describes to a table that is already open."""
    ignored = {
        table.position(key) for key in ([ignore] if isinstance(ignore, ColumnKey) else ignore or ())
    }
    columns = read_columns(table, kinds)
    notes, is_guess = list(table.notes), target is None
    if target is None:
        chosen = {column.position: column.chosen for column in columns if column.chosen}
        target = likeliest_target(table, chosen | dict.fromkeys(ignored, "left_out"))
        notes.append(f"Took {quoted(target)} as the label column.")
    label = columns[table.position(target)]
    try:
        labels = read_labels(table, label, classes)
    except InputError as error:
        if is_guess and classes is None:
            raise InputError(f"No column looks like a label. {error}") from None
        raise

    others = [column for column in columns if column is not label]
    used = [column for column in others if column.position not in ignored and not column.left_out]
    left_out = left_out_notes(others, ignored)
    if not used:
        raise InputError(
            " ".join([f"No column is left to learn from, besides {quoted(label.name)}.", *left_out])
            + " Add a column, or give one a kind so that it is used."
        )
    X, feature_names, starts = _encode(used, labels.kept, table.rows)
    notes += labels.notes + left_out + feature_notes(used, table.rows) + _leaks(used, labels)

    # A column of plain numbers is the same in X and in the original values, so they share it.
    X.flags.writeable = False
    shared = {
        column.name: X[:, start]
        for column, start in zip(used, starts, strict=True)
        if column.is_number and not column.numbers.changes and not len(column.numbers.odd)
    }
    originals = _originals(table, shared, labels.kept)
    return Dataset(table.name, X, labels.y, feature_names, labels.class_names, notes, originals)


def _encode(columns: list[Reading], kept: Ints, rows: Ints) -> tuple[Floats, list[str], list[int]]:
    """Return X, its feature names, and where each column's features start."""
    numbers = [column for column in columns if column.is_number]
    for column in numbers:
        _check_format_is_known(column)
    present = {c: np.unique(c.categories.codes[kept]) for c in columns if not c.is_number}
    widths = [len(present[column]) if column in present else 1 for column in columns]
    _check_encoded_size(len(kept), columns, widths)

    starts = dict(zip(columns, np.cumsum([0, *widths[:-1]]).tolist(), strict=True))
    X = np.zeros((len(kept), sum(widths)))
    values = [
        c.numbers.values if len(kept) == len(rows) else c.numbers.values[kept] for c in numbers
    ]

    def fill(first_row: int) -> None:
        block = slice(first_row, first_row + BLOCK_ROWS)
        for column, column_values in zip(numbers, values, strict=True):
            X[block, starts[column]] = column_values[block]

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        list(threads.map(fill, range(0, len(kept), BLOCK_ROWS)))
    for column, codes in present.items():
        offsets = np.searchsorted(codes, column.categories.codes[kept])
        X[np.arange(len(kept)), starts[column] + offsets] = 1

    names = [name for column in columns for name in _feature_names(column, present.get(column))]
    return X, unique_names(names), list(starts.values())


def _feature_names(column: Reading, codes: Ints | None) -> list[str]:
    if codes is None:
        return [column.name]
    names = [*column.categories.names, "(missing)"]  # the code for missing is -1
    return [f"{column.name}={names[code]}" for code in codes]


def _check_format_is_known(column: Reading) -> None:
    if column.numbers.doubt:
        raise InputError(
            f"Column {quoted(column.name)} is ambiguous: the comma in "
            f"{quoted(column.numbers.doubt)} could separate thousands or be a decimal mark. "
            f"Give the column the kind {quoted(KINDS['number_point'])} (number_point) for "
            f"thousands, or {quoted(KINDS['number_comma'])} (number_comma) for decimals."
        )


def _check_encoded_size(n_rows: int, columns: list[Reading], widths: list[int]) -> None:
    try:
        check_size(n_rows, sum(widths))
    except InputError as error:
        if max(widths) == 1:
            raise
        widest = quoted(columns[int(np.argmax(widths))].name)
        raise InputError(
            f"{error} Column {widest} alone makes {max(widths):,} features, one for each category."
        ) from None


def _leaks(columns: list[Reading], labels: Labels) -> list[str]:
    """Warn of a column that is the label under another name."""
    n_classes, notes = len(labels.class_names), []
    for column in columns:
        if len(labels.y) < 10 * n_classes or column.has_more_values_than(n_classes):
            continue
        values = column.numbers.values if column.is_number else column.categories.codes
        codes = pd.factorize(values[labels.kept], use_na_sentinel=False)[0]
        if codes.max() + 1 == len(pd.unique(codes * n_classes + labels.y)) == n_classes:
            notes.append(
                f"Column {quoted(column.name)} matches the label in every row, so it gives the "
                "answer away. Leave it out unless it is known before the label is."
            )
    return notes


def _originals(table: Table, shared: dict[str, Floats], kept: Ints) -> pd.DataFrame:
    def as_written(cells: Cells) -> object:
        return (cells if len(kept) == table.n_rows else cells.take(kept)).to_pandas().array

    columns = {
        name: shared[name] if name in shared else as_written(cells)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns, index=pd.Index(table.rows[kept], name="row"), copy=False)
