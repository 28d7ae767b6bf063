"""Sentences that say what was done to each column."""

from collections import defaultdict
from collections.abc import Iterable

from ...arrays import Ints
from ...words import counted
from .columns import KINDS, Reading
from .wording import MOST_LISTED, in_rows, joined, listed, quoted

MOST_NOTES = 10  # of one sort: a wide table could have thousands


def merge_notes(column: Reading) -> list[str]:
    merged = list(column.categories.merged.items())
    if not merged:
        return []
    pairs = [f"{quoted(old)} into {quoted(new)}" for old, new in merged[:MOST_LISTED]]
    return [
        f"Merged {joined(pairs, len(merged))} in {quoted(column.name)}, as they differ only in "
        "case or spelling. To keep them apart, give the column the kind "
        f"{quoted(KINDS['category_exact'])} (category_exact)."
    ]


def left_out_notes(columns: list[Reading], ignored: set[int]) -> list[str]:
    reasons = [(("as chosen" if c.position in ignored else c.left_out), c) for c in columns]
    return [f"Left out {names} ({reason})." for reason, names in _grouped(reasons)]


def feature_notes(columns: list[Reading], rows: Ints) -> list[str]:
    numbers = [column for column in columns if column.is_number]
    texts = [column for column in columns if not column.is_number]
    changes = [(change, column) for column in numbers for change in column.numbers.changes]
    notes = [f"Read {change} in {names}." for change, names in _grouped(changes)]
    notes += _at_most([_odd_note(column, rows) for column in numbers if len(column.numbers.odd)])
    if gaps := [column for column in numbers if column.missing]:
        notes.append(
            f"Found {counted(sum(column.missing for column in gaps), 'missing number')} in "
            f"{_names(gaps)}. Each fold fills them with the median of its training rows."
        )
    if texts:
        notes.append(f"Turned {_names(texts)} into one-hot features, one for each category.")
    if gaps := [column for column in texts if column.missing]:
        notes.append(f"Missing is a category of its own in {_names(gaps)}.")
    return notes + _at_most([note for column in texts for note in merge_notes(column)])


def _odd_note(column: Reading, rows: Ints) -> str:
    odd = column.numbers.odd
    first = quoted(column.cells[int(odd[0])].as_py())
    return (
        f"Treated {counted(len(odd), 'cell')} of {quoted(column.name)} as missing "
        f"({in_rows(rows[odd])}), since {first} is not a number."
    )


def _names(columns: list[Reading]) -> str:
    return listed([column.name for column in columns])


def _grouped(remarks: Iterable[tuple[str | None, Reading]]) -> list[tuple[str, str]]:
    columns = defaultdict(list)
    for remark, column in remarks:
        if remark:
            columns[remark].append(column)
    return [(remark, _names(group)) for remark, group in columns.items()]


def _at_most(notes: list[str]) -> list[str]:
    if len(notes) <= MOST_NOTES:
        return notes
    rest = counted(len(notes) - MOST_NOTES, "more column")
    return [*notes[:MOST_NOTES], f"The same was done in {rest}."]
