"""A run as a script that needs only NumPy, pandas and scikit-learn.

A user's text enters it only through repr, which leaves no line break, in a comment.
"""

import re

from ..training.metrics import positive_code
from ..training.run import Run
from ..training.settings import Settings
from .data_file import SHIPPED, data_file_name, export_data, shipped_name
from .script_training import descent_constants, descent_training, sklearn_training

__all__ = ["data_file_name", "export_data", "export_script"]

_DOCSTRING = '''\
"""A Descent Lab run, spelled out. It prints each fold's scores.

It needs NumPy, pandas and scikit-learn.
"""'''

_HELPERS = {
    "log_sigmoid": """\
def log_sigmoid(scores):
    return -np.logaddexp(0, -scores)""",
    "log_softmax": """\
def log_softmax(scores):
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))""",
}

_ONE_OUTPUT_MARGINS = '''\
def margins(scores, y):
    """Return how far each row is on its right side of zero."""
    return scores[:, 0] * (2 * y - 1)'''

_MARGINS = '''\
def margins(scores, y):
    """Return each row's score for its true class, less the best other score."""
    is_true = np.arange(scores.shape[1]) == y[:, None]
    return scores[is_true] - np.where(is_true, -np.inf, scores).max(axis=1)'''

_MAIN = """\
results = []
for train_rows, test_rows in splits:
    features = {features}
    w, b, max_margin = train(features[train_rows], y[train_rows])
    scores, true = features[test_rows] @ w.T + b, y[test_rows]
    predicted = {predicted}
    losses = {losses}
    precision, recall, f1, _ = precision_recall_fscore_support(
        true, predicted, {average}, zero_division=0
    )
    results.append(
        dict(
            n_train=len(train_rows),
            n_test=len(test_rows),
            f1=f1,
            precision=precision,
            recall=recall,
            accuracy=np.mean(predicted == true),
            log_loss=losses.mean(),
            max_margin=max_margin,
        )
    )

print(pd.DataFrame(results).to_string(float_format="{{:.8f}}".format))"""

# What a script may call, by the module that it comes from.
_SKLEARN_NAMES = {
    "datasets": sorted({loader for _, loader in SHIPPED.values()}),
    "impute": ["SimpleImputer"],
    "linear_model": ["LogisticRegression"],
    "metrics": ["precision_recall_fscore_support"],
    "model_selection": ["KFold", "StratifiedKFold", "train_test_split"],
    "preprocessing": ["StandardScaler"],
    "utils.class_weight": ["compute_sample_weight"],
}


def export_script(run: Run) -> str:
    """Return the text of a Python script that repeats the run and prints its scores.

    If scikit-learn does not ship the data, the script loads it from a file beside itself: save
    export_data(run) there, as data_file_name(run).
    """
    is_sklearn = run.settings.trainer == "sklearn"
    one_output = run.coef.shape[1] == 1
    preparation = _preparation(run)
    training = sklearn_training(run) if is_sklearn else descent_training(run)
    main = _main(run, "prepare(X, train_rows)" if preparation else "X")
    top = [
        "" if is_sklearn else descent_constants(run),
        f"{_loading(run)}\nsplits = {_splits(run.settings)}",
    ]
    blocks = [
        _joined(top, "\n\n"),
        preparation,
        *(helper for name, helper in _HELPERS.items() if f"{name}(" in training + main),
        _ONE_OUTPUT_MARGINS if one_output else _MARGINS,
        training,
        main,
    ]
    code = _joined(blocks, "\n\n\n")
    return _joined([_DOCSTRING, _imports(code), _about(run), code], "\n\n") + "\n"


def _imports(code: str) -> str:
    called = set(re.findall(r"(\w+)\(", code))
    lines = ["from pathlib import Path", ""] if "Path" in called else []
    lines += ["import numpy as np", "import pandas as pd"]
    for module, names in _SKLEARN_NAMES.items():
        lines += [f"from sklearn.{module} import {name}" for name in names if name in called]
    return "\n".join(lines)


def _about(run: Run) -> str:
    positive = positive_code(run.data, run.settings.positive)
    if positive is None:
        scored = f"Scores are averaged over the {run.data.n_classes} classes."
    else:
        scored = f"The positive class is {run.data.class_names[positive]!r}, coded {positive}."
    return f"# The {run.settings.trainer} trainer on {run.data.name!r}.\n# {scored}"


def _loading(run: Run) -> str:
    name = shipped_name(run.data)
    if name is None:
        return (
            f'with np.load(Path(__file__).with_name("{data_file_name(run)}")) as data:\n'
            '    X, y = data["X"], data["y"]'
        )
    first_rows = "\nX, y = X[:100], y[:100]" if name == "iris_two_class" else ""
    return f"X, y = {SHIPPED[name][1]}(return_X_y=True){first_rows}"


def _splits(settings: Settings) -> str:
    folds, seeded = settings.folds, f"random_state={settings.seed}"
    share = f"test_size={settings.test_size}"
    return {
        "stratified": f"StratifiedKFold({folds}, shuffle=True, {seeded}).split(X, y)",
        "kfold": f"KFold({folds}).split(X)",
        "shuffled": f"KFold({folds}, shuffle=True, {seeded}).split(X)",
        "holdout": f"[train_test_split(np.arange(len(y)), {share}, {seeded})]",
    }[settings.split]


def _preparation(run: Run) -> str:
    """Return a function that fills and scales, or nothing if there is nothing to do."""
    seen = "X[train_rows]" if run.settings.scale_on == "train" else "X"
    divide = "X = X / np.where(divisor > 0, divisor, 1)"
    lines = {
        "none": [],
        "max_abs": [f"divisor = np.abs({seen}).max(axis=0)", divide],
        "column_l2": [f"divisor = np.linalg.norm({seen}, axis=0)", divide],
        "row_l2": ["divisor = np.linalg.norm(X, axis=1, keepdims=True)", divide],
        "standard": [f"X = StandardScaler().fit({seen}).transform(X)"],
    }[run.settings.scaling]
    if run.data.has_missing.any():
        lines[:0] = [
            'imputer = SimpleImputer(strategy="median", keep_empty_features=True)',
            "X = imputer.fit(X[train_rows]).transform(X)",
        ]
    if not lines:
        return ""
    docstring = '"""Return all rows as the model of this fold sees them."""'
    return "\n    ".join(["def prepare(X, train_rows):", docstring, *lines, "return X"])


def _main(run: Run, features: str) -> str:
    positive = positive_code(run.data, run.settings.positive)
    average = 'average="macro"' if positive is None else f'average="binary", pos_label={positive}'
    if run.coef.shape[1] == 1:
        predicted, losses = "(scores[:, 0] > 0).astype(int)", "-log_sigmoid(margins(scores, true))"
    else:
        logs = "scores" if run.settings.uses_softmax else "log_sigmoid(scores)"
        predicted = "scores.argmax(axis=1)"
        losses = f"-log_softmax({logs})[np.arange(len(true)), true]"
    return _MAIN.format(features=features, predicted=predicted, losses=losses, average=average)


def _joined(blocks: list[str], gap: str) -> str:
    return gap.join(block for block in blocks if block)
