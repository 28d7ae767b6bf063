"""Each column's kind: numbers, categories, or of no use to a classifier."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...errors import InputError
from .categories import Categories, read_categories
from .cells import DATE, NO_NUMBER, is_number, is_text, tidy
from .numbers import (
    SAMPLE_ROWS,
    Numbers,
    may_be_thousands,
    plain_numbers,
    proven_marks,
    read_numbers,
)
from .table import Cells, ColumnKey, Table
from .wording import listed, quoted

KINDS = {
    "number": "Number",
    "number_point": "Number (1,234.5)",
    "number_comma": "Number (1.234,5)",
    "category": "Category",
    "category_exact": "Category, as written",
    "left_out": "Left out",
}
Kinds = Mapping[str, str] | Mapping[int, str] | Mapping[ColumnKey, str] | None

_CHOSEN_MARKS = {"number_point": ".", "number_comma": ","}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|rowid)$|^id[\W_])|[a-z]I[Dd]$")
_COUNTER_NAME = re.compile(
    r"(?i)^(#|row|index|idx|unnamed: \d+|__index_level_\d+__|column 1)$"
    r"|(^|[\W_])(no|nr|number|key)\.?$"
)
FEW = 20  # up to this many different values, a column may well be categories


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # a key of KINDS; “left_out” if the column is not used
    missing: int
    distinct: int
    left_out: str | None  # why


def describe(table: Table, kinds: Kinds = None) -> list[Column]:
    """Say how each column is read. A kind given in kinds also keeps a column from being left out."""
    return [
        Column(r.name, "left_out" if r.left_out else r.kind, r.missing, r.distinct, r.left_out)
        for r in read_columns(table, kinds)
    ]


def read_columns(table: Table, kinds: Kinds) -> list["Reading"]:
    chosen = {table.position(column): kind for column, kind in (kinds or {}).items()}
    for kind in chosen.values():
        if not isinstance(kind, str) or kind not in KINDS:
            raise InputError(f"{quoted(kind)} is not a kind of column. Use {listed(list(KINDS))}.")
    source = table.readings.get("source") or table.readings.setdefault("source", _Source(table))
    keys = [(j, chosen.get(j)) for j in range(len(table.columns))]
    for key in keys:
        if key not in table.readings:
            table.readings[key] = Reading(source, *key)
    return [table.readings[key] for key in keys]


class _Source:
    """What the columns of one table share. It holds no link back, so a Table is freed at once."""

    def __init__(self, table: Table) -> None:
        self.names, self.columns, self.rows = table.column_names, table.columns, table.rows
        self.has_header, self.separator = table.has_header, table.separator
        self.categorical, self.decimal_points = table.categorical, table.decimal_points

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that the table's cells prove, else a point if commas separate the cells."""
        texts = [cells for cells in self.columns if is_text(cells)][:100]
        proven = {mark for cells in texts if _mostly_numbers(cells) for mark in proven_marks(cells)}
        if len(proven) == 1:
            return proven.pop()
        return "." if self.separator == "," and not proven else None


class Reading:
    """One column, read as the user chose or as its cells suggest. Work is done when first needed."""

    def __init__(self, source: _Source, position: int, chosen: str | None) -> None:
        self._source, self.position, self.chosen = source, position, chosen
        self.name, self.cells = source.names[position], source.columns[position]

    @cached_property
    def kind(self) -> str:
        if self.chosen and self.chosen != "left_out":
            return self.chosen
        return "number" if self._holds_numbers() else "category"

    @property
    def is_number(self) -> bool:
        return self.kind.startswith("number")

    @cached_property
    def numbers(self) -> Numbers:
        chosen_mark = _CHOSEN_MARKS.get(self.chosen or "")
        if self.position in self._source.decimal_points:
            chosen_mark = chosen_mark or "."
        values = plain_numbers(self.cells)
        if values is not None:
            points_may_group = is_text(self.cells) and may_be_thousands(self.cells)
            if not points_may_group or (chosen_mark or self._source.decimal_mark) != ",":
                return Numbers(values)
        return read_numbers(self.cells, chosen_mark, self._source.decimal_mark)

    @cached_property
    def categories(self) -> Categories:
        return read_categories(self.cells, exact=self.chosen == "category_exact")

    @cached_property
    def missing(self) -> int:
        absent = np.isnan(self.numbers.values) if self.is_number else self.categories.codes < 0
        return int(absent.sum())

    @cached_property
    def distinct(self) -> int:
        if self.is_number:
            return len(np.unique(self.numbers.values)) - bool(self.missing)
        return len(self.categories.names)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.missing

    def has_more_values_than(self, count: int) -> bool:
        """The same as distinct > count, but the first rows mostly settle it."""
        if self.is_number and len(pd.unique(self.numbers.values[:SAMPLE_ROWS])) > count + 1:
            return True
        return self.distinct > count

    @cached_property
    def is_whole(self) -> bool:
        parts = self.numbers.values[:SAMPLE_ROWS], self.numbers.values
        return not any((np.floor(part) < part).any() for part in parts)

    @cached_property
    def left_out(self) -> str | None:
        if self.chosen == "left_out":
            return "as chosen"
        if self.filled == 0:
            return "no numbers" if self.is_number and len(self.numbers.odd) else "empty"
        if self.chosen:
            return None
        if not self.missing and not self.has_more_values_than(1):
            return "constant"
        return self._why_not_numbers() if self.is_number else self._why_not_categories()

    def _holds_numbers(self) -> bool:
        if self.position in self._source.categorical or not _mostly_numbers(self.cells):
            return False
        values, odd = self.numbers.values, self.numbers.odd
        present = values[~np.isnan(values)]
        if len(present) == 0:
            return False
        if len(present) < len(values) and present.min() == present.max():
            return False  # 1 or blank is a tick: filling the blanks would leave a constant
        if len(odd) <= max(1, 0.02 * len(present)):
            return True
        # Many odd cells: “<0.5” among measurements, or else “3+” among 0, 1 and 2.
        few_odd = len(odd) <= len(present) / 4 or len(pc.unique(self.cells.take(odd))) <= 5
        return few_odd and len(np.unique(present)) > min(FEW / 2, len(present) / 2)

    def _why_not_numbers(self) -> str | None:
        if not self.is_whole:
            return None
        if _ID_NAME.search(self.name) and self.distinct > self.filled / 2:
            return "ids"
        values = self.numbers.values[~np.isnan(self.numbers.values)]
        if np.isinf(values).any():
            return None
        named = self._source.has_header and _COUNTER_NAME.search(self.name) is not None
        if named or (len(values) >= FEW and (self.position == 0 or values.min() in (0, 1))):
            runs_on = np.ptp(values) < len(self.cells) or (named and (np.diff(values) > 0).all())
            if runs_on and self.distinct == self.filled:
                return "row numbers"
        unnamed_code = self.position == 0 and not self._source.has_header and self._stands_out()
        if (named or unnamed_code) and self.distinct > max(FEW, 0.9 * self.filled):
            return "ids"
        return None

    def _stands_out(self) -> bool:
        """Say whether the numbers are long, and far longer than any in the other columns."""
        typical = np.nanmedian(self.numbers.values[:SAMPLE_ROWS])
        cells = [column[0].as_py() for column in self._source.columns[1:]]
        others = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").abs()
        return typical >= 10_000 and not (others > typical / 20).any()

    def _why_not_categories(self) -> str | None:
        if self.position in self._source.categorical:
            return None
        sample = self.categories.names[:: 1 + self.distinct // 200]
        if sum(bool(DATE.fullmatch(text)) for text in sample) > 0.8 * len(sample):
            return "dates"
        all_differ = self.distinct == self.filled >= 5
        if all_differ or self.distinct > max(FEW, self.filled / 2):
            wordy = np.mean([text.count(" ") for text in sample]) >= 2
            return "free text" if wordy else "ids"
        return None


def _mostly_numbers(cells: Cells) -> bool:
    """Look at cells from all over the column, to spare plain text a search for numbers."""
    if not is_text(cells):
        return True
    sample = [tidy(text or "") for text in cells[:20].to_pylist()]
    if all(map(is_number, sample)):
        return True
    spread = cells.take(np.arange(0, len(cells), 1 + len(cells) // 200)).to_pylist()
    filled = [text for text in map(tidy, filter(None, spread)) if not NO_NUMBER.fullmatch(text)]
    return sum(map(is_number, filled)) >= len(filled) / 2 - 1
