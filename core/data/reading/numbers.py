"""A column as numbers, however they are written: 1,234.5 or 1.234,5 or $12 or 12%."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Bools, Floats, Ints
from .cells import CURRENCY, NO_NUMBER, NUMBER, PADDING, distinct_texts, is_text
from .table import Cells
from .wording import listed

MARK_NAMES = {".": "point", ",": "comma"}
SAMPLE_ROWS = 1_000


def _digits_pattern(decimal: str, thousands: str) -> str:
    threes = rf"[1-9]\d{{0,2}}(?:[{thousands}'’ ]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"  # India: 12,34,567
    return rf"^(?:\d*|{threes}|{lakhs})(?:[{decimal}]\d*)?$"


WITH_DECIMAL = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}
EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$"


@dataclass
class Numbers:
    values: Floats  # NaN where missing or odd
    odd: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # rows that hold other text
    changes: list[str] = field(default_factory=list)  # each completes “Read …”
    doubt: str | None = None  # a cell such as 1,234, if nothing tells which number it is


def plain_numbers(cells: Cells) -> Floats | None:
    """Read a column in which every cell is a number as a program writes it. This is the quick way."""
    if not is_text(cells):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    try:
        cells[:20].cast(pa.float64())  # a cast that fails is slow, so try a few cells first
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def may_be_thousands(cells: Cells) -> bool:
    """Say whether every point in the first cells could also separate thousands, as in 1.234."""
    texts = cells[:SAMPLE_ROWS].cast(pa.large_string())
    with_point = texts.filter(pc.match_substring(texts, "."))
    return len(with_point) > 0 and _matches(pc.utf8_ltrim(with_point, "+-"), EITHER_WAY).all()


def proven_marks(cells: Cells) -> set[str]:
    """Return the decimal marks that the first cells prove: 1,5 proves a comma, 1,234 nothing."""
    fits = _fits(_parts(distinct_texts(cells[:SAMPLE_ROWS])[1])["digits"])
    return {mark for mark, other in (".,", ",.") if (fits[mark] & ~fits[other]).any()}


def read_numbers(cells: Cells, chosen_mark: str | None, table_mark: str | None) -> Numbers:
    """Read each different text once.

    A cell such as 1,234 has two readings. The user's chosen decimal mark decides between them,
    else the column's other cells do, else the rest of the table.
    """
    codes, texts = distinct_texts(cells)
    parts = _parts(texts)
    digits = parts["digits"]
    fits = _fits(digits)
    fits_any = (fits["."] | fits[","]) & _signs_make_sense(parts)
    only_point, only_comma = fits_any & ~fits[","], fits_any & ~fits["."]
    either = fits_any & _matches(digits, EITHER_WAY)
    own_mark = "," if only_comma.sum() > only_point.sum() else "." if only_point.any() else None
    mark = chosen_mark or own_mark or table_mark

    comma = only_comma | (either & (mark == ","))
    bare = pc.if_else(
        comma,
        pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", "."),
        pc.replace_substring(digits, ",", ""),
    )
    bare = pc.replace_substring_regex(bare, "['’ ]", "")
    written = pc.binary_join_element_wise(bare, parts["exponent"], pa.scalar("", bare.type))
    values = pc.if_else(fits_any, written, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    values = np.where(_matches(parts["text"], r"(?i)^[-+]?(inf|infinity|∞)$"), np.inf, values)
    values[_is_negative(parts)] *= -1

    changes = []
    if (comma & _matches(digits, ",")).any():
        changes.append("commas as decimal marks")
    if (fits_any & pc.less(pc.utf8_length(bare), pc.utf8_length(digits)).to_numpy(False)).any():
        changes.append("thousands separators as such")
    changes += _drop_units(values, parts)

    odd = np.isnan(values) & ~_matches(parts["text"], f"^(?:{NO_NUMBER.pattern})$")
    doubts = texts.filter(either & _matches(digits, ",") & (mark is None))
    doubt = doubts[0].as_py() if len(doubts) else None
    return Numbers(values[codes], np.flatnonzero(odd[codes]), changes, doubt)


def _matches(texts: pa.Array, pattern: str) -> Bools:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _parts(texts: pa.Array) -> dict[str, pa.Array]:
    """Split each text into NUMBER's groups, which are empty where it does not match."""
    # A leading apostrophe is how a spreadsheet is told to keep a number as text.
    texts = pc.utf8_trim(pc.utf8_normalize(texts, "NFKC"), PADDING + "'")
    found = pc.extract_regex(texts, NUMBER)
    groups = zip(found.type, found.flatten(), strict=True)
    return {"text": texts} | {group.name: part.fill_null("") for group, part in groups}


def _fits(digits: pa.Array) -> dict[str, Bools]:
    has_digits = _matches(digits, ".")
    return {mark: has_digits & _matches(digits, WITH_DECIMAL[mark]) for mark in WITH_DECIMAL}


def _is_negative(parts: dict[str, pa.Array]) -> Bools:
    signs = ("bracket", "sign", "inner_sign", "end_sign")  # accountants write −5 as (5) or 5-
    return np.any([_matches(parts[name], r"[-−–(]") for name in signs], axis=0)


def _signs_make_sense(parts: dict[str, pa.Array]) -> Bools:
    """Brackets come in pairs, and a unit counts only if every number has the same one."""
    paired = _matches(parts["bracket"], ".") == _matches(parts["close"], ".")
    has_unit = ~_matches(parts["after"], f"^(?:{CURRENCY}|%)?$")
    endings = pc.unique(parts["after"].filter(_matches(parts["digits"], ".")))
    return paired if len(endings) == 1 else paired & ~has_unit


def _drop_units(values: Floats, parts: dict[str, pa.Array]) -> list[str]:
    """Say which signs were dropped. Percentages among fractions are divided by 100, in place."""
    is_read = ~np.isnan(values)
    signs = {sign for side in ("before", "after") for sign in _found(parts[side], is_read)}
    percent = _matches(parts["text"], "%")
    others = np.abs(values[is_read & ~percent])
    if "%" in signs and (others <= 1).all() and (others % 1 > 0).any():
        values[percent] /= 100
        return ["percentages as fractions, like the other cells"]
    return [f"numbers without their {listed(sorted(signs))}"] if signs else []


def _found(texts: pa.Array, where: Bools) -> list[str]:
    return [text for text in pc.unique(texts.filter(where)).to_pylist() if text]
