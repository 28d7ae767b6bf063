"""Where exported code gets its data: from scikit-learn, or from an .npz file saved beside it."""

import io
import re
from pathlib import PurePosixPath

import numpy as np

from ..data.builtin import load_dataset
from ..data.dataset import Dataset
from ..training.run import Run

# The built-in sets that scikit-learn ships: their shape, and its function that loads them.
SHIPPED = {
    "breast_cancer": ((569, 30), "load_breast_cancer"),
    "iris": ((150, 4), "load_iris"),
    "iris_two_class": ((100, 4), "load_iris"),
    "wine": ((178, 13), "load_wine"),
    "digits": ((1797, 64), "load_digits"),
}


def shipped_name(data: Dataset) -> str | None:
    """Return the set in SHIPPED that has just these rows and classes, whatever data is called."""
    for name, (shape, _) in SHIPPED.items():
        if data.X.shape == shape:
            shipped = load_dataset(name)
            same_rows = np.array_equal(data.X, shipped.X) and np.array_equal(data.y, shipped.y)
            if same_rows and data.class_names == shipped.class_names:
                return name
    return None


def data_file_name(run: Run) -> str | None:
    """Return the name under which exported code loads export_data(run), if it needs to."""
    if shipped_name(run.data):
        return None
    words = re.findall(r"[^\W_]+", PurePosixPath(run.data.name).stem)
    return f"{'_'.join(words)[:50] or 'data'}.npz"


def export_data(run: Run) -> bytes:
    """Return an .npz of X (unscaled, NaN where missing), y, feature_names and class_names."""
    data, file = run.data, io.BytesIO()
    np.savez(
        file, X=data.X, y=data.y, feature_names=data.feature_names, class_names=data.class_names
    )
    return file.getvalue()
