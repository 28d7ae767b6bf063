"""Weka's ARFF."""

import io
import re
from collections.abc import Iterator

import arff
import numpy as np

from ....errors import InputError
from ...limits import SPARE_ROWS, check_file_shape
from ..grid import grid_from_rows
from ..table import Table
from .source import count_rows

_START = re.compile(rb"(?i)(?:\s++|%[^\n]*+)*+@relation\s")
# The library cuts the fraction off an “integer”, and knows no dates. As text, both arrive whole.
_NOT_NOMINAL = re.compile(
    r"""(?i)^(@attribute) +('.*?'|".*?"|\S+) +(?:integer|real|numeric|date).*"""
)


def is_arff(text: bytes) -> bool:
    return _START.match(text) is not None


def read_arff(text: bytes) -> Table:
    n_rows, line_number = count_rows(text), 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for raw in io.BytesIO(text):
            line_number += 1
            line = raw.decode().strip()
            if line.startswith("@"):
                line = _NOT_NOMINAL.sub(r"\1 \2 string", line.replace("\t", " "))
            yield line

    numbers = []

    def rows(values: Iterator[list[object]]) -> Iterator[list[str]]:
        for row in values:
            numbers.append(line_number)
            yield ["" if value is None else str(value) for value in row]

    try:
        content = arff.load(lines(), return_type=arff.DENSE_GEN)
        attributes = content["attributes"]
        check_file_shape(n_rows - line_number, len(attributes), SPARE_ROWS)
        grid = grid_from_rows(rows(content["data"]))
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError) as error:
        faults = {
            arff.BadDataFormat: "does not have one value for each attribute",
            arff.BadNominalValue: "has a value that its attribute does not list",
        }
        raise InputError(
            f"Line {line_number} of the ARFF file {faults.get(type(error), 'is not valid ARFF')}. "
            "Mend that line; if the file was cut off, download it again."
        ) from error
    return Table(
        [name for name, _ in attributes],
        grid.columns,
        np.array(numbers, dtype=np.int64)[grid.rows - 1],
        categorical={j for j, (_, kind) in enumerate(attributes) if isinstance(kind, list)},
        decimal_points=set(range(len(attributes))),
    )
