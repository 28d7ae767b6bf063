"""Reading a user's table: file → Table (cells as written) → Dataset (numbers and classes)."""

from .columns import KINDS, Column, describe
from .features import read_table, to_dataset
from .formats import open_table
from .labels import label_counts, likeliest_target
from .table import Table

__all__ = [
    "KINDS",
    "Column",
    "Table",
    "describe",
    "label_counts",
    "likeliest_target",
    "open_table",
    "read_table",
    "to_dataset",
]
