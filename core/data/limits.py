"""How large a table may be."""

from ..errors import InputError

MAX_FILE_BYTES = 512 * 2**20
MAX_ROWS = 1_000_000
MAX_FEATURES = 5_000
MAX_CLASSES = 100
MAX_CELLS = 250_000_000  # rows × features: 2 GB of float64


def check_size(n_rows: int, n_features: int) -> None:
    """Refuse a table of this shape if it is past a limit. Call it before allocating one."""
    if n_rows > MAX_ROWS:
        raise InputError(
            f"The table has {n_rows:,} rows and the limit is {MAX_ROWS:,}. Use a sample of it."
        )
    if n_features > MAX_FEATURES:
        raise InputError(
            f"The table has {n_features:,} features and the limit is {MAX_FEATURES:,}. "
            "Leave some columns out."
        )
    if n_rows * n_features > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows × {n_features:,} features is past the limit of {MAX_CELLS:,} "
            "values. Use fewer rows or leave some columns out."
        )
