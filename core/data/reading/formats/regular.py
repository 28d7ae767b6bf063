"""The quick way through delimited text whose every line is one row of the same length."""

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
from ..table import Cells, Table
from .source import count_lines

TEXT = pa.string()

_MISSING = ["", "?", "NA", "NaN", "nan", "n/a", "N/A", "#N/A", "null", "NULL"]
_WHOLE = r"0|-?[1-9][0-9]{0,14}"
_FRACTION = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"


def is_plain(text: bytes, separator: str) -> bool:
    """Say whether Arrow would split the text as the csv module does, which also skips spaces."""
    has_space_before_quote = b'"' in text and f'{separator} "'.encode() in text
    return not (separator.startswith(" ") or has_space_before_quote)


def read_regular(text: bytes, separator: str, width: int) -> Grid | None:
    """Return None if a line is not one row of this width."""
    pieces = split_into_pieces(text, 0, len(text), width)
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = list(threads.map(lambda piece: piece.read(separator, [TEXT] * width), pieces))
    if any(part is None for part in parts):
        return None
    cells = pa.concat_tables(parts)
    return Grid(cells.columns, np.arange(1, len(cells) + 1), np.full(len(cells), width))


def add_middle(
    table: Table, positions: list[int], pieces: list["Piece"], first_row: int, width: int
) -> bool:
    """Complete, in place, a table that was cut from the two ends of a long file.

    Columns of plain measurements go straight to numbers, which saves time and memory. That fails,
    and the result is False, if the middle has an odd cell in one of them or a row that is no data.
    """
    outer = dict(zip(positions, table.columns, strict=True))
    types = [_type_of(outer[j]) if j in outer else TEXT for j in range(width)]
    numeric = [j for j in range(width) if types[j] != TEXT]
    n_before = int(np.searchsorted(table.rows, first_row))
    if max(positions) >= width or not numeric or not 0 < n_before < table.n_rows:
        return False
    n_middle = sum(piece.n_lines for piece in pieces)
    check_file_shape(table.n_rows + n_middle, len(positions), SPARE_ROWS)
    numbers = np.empty((len(numeric), table.n_rows + n_middle))
    starts = n_before + np.cumsum([0, *(piece.n_lines for piece in pieces)])

    def read_piece(piece: Piece, start: int) -> pa.Table | None:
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


class Piece:
    """Some whole lines. Reading a piece at a time keeps the work in memory that is used again."""

    def __init__(self, text: bytes, start: int, stop: int) -> None:
        self.text = memoryview(text)[start:stop]
        self.n_lines = count_lines(self.text)
        self.has_quotes = text.find(b'"', start, stop) >= 0
        last_line = text[text.rfind(b"\n", 0, stop - 1) + 1 : stop]
        self.ends_in_quotes = last_line.count(b'"') % 2 == 1  # which Arrow would let pass

    def read(self, separator: str | None, types: list[pa.DataType]) -> pa.Table | None:
        is_mostly_empty = self.n_lines * len(types) > len(self.text) + 1  # Arrow would fill it up
        if is_mostly_empty or self.ends_in_quotes:
            return None
        names = [str(j) for j in range(len(types))]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(self.text),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(self.text), column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    quote_char=self.has_quotes and '"',
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict(zip(names, types, strict=True)),
                    null_values=_MISSING,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        has_marks = types[0] == TEXT and pc.any(pc.starts_with(cells[0], "\ufeff")).as_py()
        return cells if len(cells) == self.n_lines and not has_marks else None


def split_into_pieces(text: bytes, start: int, stop: int, width: int) -> list[Piece]:
    pieces, size = [], max(2**21, 2**12 * width)
    while start < stop:
        end = text.find(b"\n", start + size, stop) + 1 or stop
        pieces.append(Piece(text, start, end))
        start = end
    return pieces


def _type_of(cells: Cells) -> pa.DataType:
    """Keep the text of any column that could be classes or codes, or be read in two ways."""
    texts = pc.unique(cells.filter(pc.invert(pc.is_in(cells, pa.array(_MISSING)))))
    if len(texts) <= MAX_CLASSES:
        return TEXT
    if _all_match(texts, _WHOLE):
        return pa.int64()
    is_proven = any(one and one.decimals == "." for one in (notation(t.as_py()) for t in texts))
    return pa.float64() if is_proven and _all_match(texts, _FRACTION) else TEXT


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, f"^({pattern})$")).as_py()


def _as_numbers(cells: Cells) -> Floats:
    return pc.if_else(pc.is_in(cells, pa.array(_MISSING)), None, cells).cast("float64").to_numpy()
