"""The three reference runs, whose results are known to the ninth digit."""

from typing import NamedTuple

from .settings import Settings


class Preset(NamedTuple):
    title: str
    dataset: str
    settings: Settings


REFERENCE_RUNS = {
    "A": Preset(
        "Breast cancer, row by row", "breast_cancer", Settings(scale_on="all", split="kfold")
    ),
    "B": Preset(
        "Two irises, sigmoid",
        "iris_two_class",
        Settings("sigmoid", "none", learning_rate=0.001, epochs=1000, split="holdout"),
    ),
    "C": Preset(
        "Three irises, softmax",
        "iris",
        Settings("softmax", "none", learning_rate=0.0001, epochs=1000, split="holdout", seed=2),
    ),
}
