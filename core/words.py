"""Plain words for settings and numbers, so that every page, finding and report agrees."""

from typing import Any

from .training.settings import Settings

SETTING_NAMES = {
    "trainer": "Trainer",
    "scaling": "Scaling",
    "scale_on": "Fit scaling on",
    "learning_rate": "Learning rate",
    "epochs": "Epochs",
    "split": "Split",
    "folds": "Folds",
    "test_size": "Test share",
    "seed": "Seed",
    "intercept": "Intercept",
    "reduction": "Batch loss",
    "batch_size": "Batch size",
    "shuffle_rows": "Shuffle rows",
    "l2": "L2 penalty",
    "momentum": "Momentum",
    "schedule": "Rate schedule",
    "balance": "Balance classes",
    "positive": "Positive class",
}
VALUE_NAMES = {
    "trainer": {
        "sgd": "SGD",
        "sigmoid": "Sigmoid",
        "softmax": "Softmax",
        "sklearn": "scikit-learn",
    },
    "scaling": {
        "max_abs": "Column max",
        "none": "None",
        "row_l2": "Row length",
        "column_l2": "Column length",
        "standard": "Standardise",
    },
    "scale_on": {"train": "Training rows", "all": "All rows"},
    "split": {
        "stratified": "Stratified",
        "kfold": "File order",
        "shuffled": "Shuffled",
        "holdout": "Hold-out",
    },
    "reduction": {"mean": "Mean", "sum": "Sum"},
    "schedule": {"constant": "Constant", "inverse_sqrt": "Rate ÷ √epoch"},
}
METRIC_NAMES = {
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "log_loss": "Test loss",
    "max_margin": "Max margin",
}


def number(value: float, digits: int = 3) -> str:
    """Write a number of any size briefly.

    >>> [number(value) for value in (0.1, 0.00012345, 2e-9, 1234.5, 1.8e6)]
    ['0.1', '0.000123', '2e-9', '1,234', '1.8e6']
    """
    if 10**digits - 0.5 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def value_name(field: str, value: Any) -> str:
    if value is None:
        return "Second class" if field == "positive" else "Trainer's own"
    if isinstance(value, bool):
        return "On" if value else "Off"
    if isinstance(value, str):
        return VALUE_NAMES.get(field, {}).get(value, value)
    return str(value) if field == "seed" else number(value, 6)


def describe_change(old: Settings, new: Settings) -> str:
    """Say what differs, from and to.

    >>> describe_change(Settings(), Settings(scaling="none", learning_rate=0.5))
    'scaling Column max → None, learning rate 0.1 → 0.5'
    """
    return ", ".join(
        f"{in_sentence(SETTING_NAMES[field])} {value_name(field, getattr(old, field))} "
        f"→ {value_name(field, value)}"
        for field, value in new.differences(old).items()
    )


def in_sentence(name: str) -> str:
    """Drop a name's capital, unless it is one such as F1, L2 or SGD."""
    return name[0].lower() + name[1:] if name[1:2].islower() else name


def brief(text: str, length: int = 24) -> str:
    """Shorten a text in the middle, as names that belong together often differ only at the end.

    >>> brief("occupation = Machine operator", 20)
    'occupation…operator'
    """
    if len(text) <= length:
        return text
    return f"{text[: length // 2].rstrip()}…{text[-((length - 1) // 2) :].lstrip()}"
