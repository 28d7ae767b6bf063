"""The quick way through delimited text whose every line is one row of the same length."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ....arrays import Floats
from ...limits import MAX_CLASSES, SPARE_ROWS, check_file_shape
from ..cells import is_blank
from ..grid import Grid
from ..notation import notation
from ..numbers import proven_mark
from ..table import Cells, Table
from .source import count_lines

Span = tuple[int, int]  # where some lines start and stop in a text
TEXT = pa.string()

_MISSING = ["", "?", "NA", "NaN", "nan", "n/a", "N/A", "#N/A", "null", "NULL"]
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def is_plain(text: bytes, separator: str) -> bool:
    """Say whether Arrow would split the text as the csv module does, which also skips spaces."""
    has_space_before_quote = b'"' in text and f'{separator} "'.encode() in text
    return not (separator.startswith(" ") or has_space_before_quote)


def read_regular(text: bytes, separator: str, width: int) -> Grid | None:
    """Return None if a line is not one row of this width."""
    pieces = _pieces(text, 0, len(text), width)
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = list(threads.map(lambda piece: piece.read(separator, [TEXT] * width), pieces))
    if any(part is None for part in parts):
        return None
    cells = pa.concat_tables(parts)
    return Grid(cells.columns, np.arange(1, len(cells) + 1), np.full(len(cells), width))


def add_middle(table: Table, positions: list[int], text: bytes, span: Span, width: int) -> bool:
    """Complete, in place, a table that was cut from the two ends of a long file.

    Columns of plain measurements go straight to numbers, which saves time and memory. That fails,
    and the result is False, if the middle has an odd cell in one of them or a row that is no data.
    """
    outer = dict(zip(positions, table.columns, strict=True))
    types = [_type_of(outer[j]) if j in outer else TEXT for j in range(width)]
    numeric = [j for j in range(width) if types[j] != TEXT]
    first_row = count_lines(text[: span[0]]) + 1
    n_before = int(np.searchsorted(table.rows, first_row))
    if max(positions) >= width or not numeric or not 0 < n_before < table.n_rows:
        return False
    pieces = _pieces(text, *span, width)
    n_middle = sum(piece.n_lines for piece in pieces)
    check_file_shape(table.n_rows + n_middle, len(positions), SPARE_ROWS)
    numbers = np.empty((len(numeric), table.n_rows + n_middle))
    starts = n_before + np.cumsum([0, *(piece.n_lines for piece in pieces)])

    def read_piece(piece: _Piece, start: int) -> pa.Table | None:
        """Store the piece's numbers and return its text."""
        if (cells := piece.read(table.separator, types)) is None:
            return None
        block = numbers[:, start : start + len(cells)]
        for values, j in zip(block, numeric, strict=True):
            values[:] = cells[j].to_numpy()
        has_unknown_column = not all(is_blank(cells[j]).all() for j in set(range(width)) - {*outer})
        may_have_empty_row = np.isnan(block[:, np.isnan(block[0])]).all(axis=0).any()
        if has_unknown_column or may_have_empty_row:
            return None
        return cells.drop_columns([str(j) for j in numeric])

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = list(threads.map(read_piece, pieces, starts))
    if any(part is None for part in parts):
        return False

    texts, whole = pa.concat_tables(parts), {}
    for values, j in zip(numbers, numeric, strict=True):
        values[:n_before], values[starts[-1] :] = np.split(_as_numbers(outer[j]), [n_before])
        whole[j] = pa.chunked_array([values])
    for j in set(positions) - set(numeric):
        runs = outer[j][:n_before], texts[str(j)], outer[j][n_before:]
        whole[j] = pa.chunked_array([chunk for run in runs for chunk in run.chunks])
    table.opening = [cells[:n_before] for cells in table.columns]
    table.columns = [whole[j] for j in positions]
    table.rows = np.insert(table.rows, n_before, first_row + np.arange(n_middle))
    table.decimal_points = {at for at, j in enumerate(positions) if types[j] == pa.float64()}
    return True


class _Piece:
    """Some whole lines. Reading a piece at a time keeps the work in memory that is used again."""

    def __init__(self, text: memoryview) -> None:
        self.text, self.n_lines = text, count_lines(text)

    def read(self, separator: str | None, types: list[pa.DataType]) -> pa.Table | None:
        if self.n_lines * len(types) > len(self.text) + 1:  # Arrow would fill the empty lines
            return None
        # Arrow closes a quote that is open at the end. Then it swallows this extra line too.
        line_end = b"" if self.text[-1:] == b"\n" else b"\n"
        text = b"".join([self.text, line_end, b"\n"])
        names = [str(j) for j in range(len(types))]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(text),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(text), column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict(zip(names, types, strict=True)),
                    null_values=_MISSING,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        has_marks = types[0] == TEXT and pc.any(pc.starts_with(cells[0], "\ufeff")).as_py()
        return cells[:-1] if len(cells) == self.n_lines + 1 and not has_marks else None


def _pieces(text: bytes, start: int, stop: int, width: int) -> list[_Piece]:
    pieces, size = [], max(2**21, 2**12 * width)
    while start < stop:
        end = text.find(b"\n", start + size, stop) + 1 or stop
        pieces.append(_Piece(memoryview(text)[start:end]))
        start = end
    return pieces


def _type_of(cells: Cells) -> pa.DataType:
    """Keep the text of any column that could be classes or codes, or be read in two ways."""
    texts = [text for text in pc.unique(cells).to_pylist() if text not in _MISSING]
    if len(texts) <= MAX_CLASSES:
        return TEXT
    if all(map(_WHOLE.fullmatch, texts)):
        return pa.int64()
    is_proven = any(proven_mark([one]) == "." for one in map(notation, texts) if one)
    return pa.float64() if is_proven and all(map(_FRACTION.fullmatch, texts)) else TEXT


def _as_numbers(cells: Cells) -> Floats:
    return pc.if_else(pc.is_in(cells, pa.array(_MISSING)), None, cells).cast("float64").to_numpy()
