"""The few lines that fit a run's model on all rows, and predict new ones."""

from pathlib import Path

from ..training.estimator import LinearClassifier
from ..training.run import Run
from ..training.settings import DESCENT_FIELDS
from .data_file import data_file_name, shipped_name

# The name that a user imports. __name__ would not do: even an installed dashboard says `core`.
_IS_INSTALLED = (Path(__file__).parents[2] / "__init__.py").exists()
_PACKAGE = "descentlab.core" if _IS_INSTALLED else "core"


def fit_snippet(run: Run) -> str:
    """Return Python code. If data_file_name(run) is not None, it loads that file."""
    if name := shipped_name(run.data):
        names = "LinearClassifier, load_dataset"
        load = [
            f'data = load_dataset("{name}")',
            "X, y, class_names = data.X, data.y, np.array(data.class_names)",
        ]
    else:
        names = "LinearClassifier"
        load = [
            f'with np.load("{data_file_name(run)}") as data:',
            '    X, y, class_names = data["X"], data["y"], data["class_names"]',
        ]
    lines = [
        "import numpy as np",
        f"from {_PACKAGE} import {names}",
        "",
        *load,
        "model = LinearClassifier(",
        *(f"    {argument}," for argument in _arguments(run)),
        ").fit(X, y)",
        "",
        "X_new = X[:5]  # put your new rows here: unscaled, with the columns of X",
        "print(class_names[model.predict(X_new)])",
    ]
    return "\n".join(lines) + "\n"


def _arguments(run: Run) -> list[str]:
    """Return the main settings, and any other that is not at its default and has an effect."""
    settings, defaults = run.settings, LinearClassifier().get_params()
    idle = {*DESCENT_FIELDS, "seed"} if settings.trainer == "sklearn" else set()
    if not settings.shuffle_rows:
        idle.add("seed")
    main = ("trainer", "scaling", "learning_rate", "epochs")
    return [
        f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}"
        for name, value in vars(settings).items()
        if name in defaults and name not in idle and (name in main or value != defaults[name])
    ]
