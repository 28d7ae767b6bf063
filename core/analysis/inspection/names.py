"""What the user calls a row, a class or a feature."""

from ...arrays import Ints
from ...data.dataset import Dataset


def row_numbers(data: Dataset, rows: Ints) -> Ints:
    """Return the numbers in the user's file of these positions in X."""
    return rows + 1 if data.table is None else data.table.index[rows].to_numpy()


def brief(text: str, length: int = 24) -> str:
    """Shorten a text in the middle, as the features made from one column differ only at the end.

    >>> brief("occupation = Machine operator", 20)
    'occupation…operator'
    """
    if len(text) <= length:
        return text
    return f"{text[: length // 2].rstrip()}…{text[-((length - 1) // 2) :].lstrip()}"
