"""Hypothesis strategies for records."""

from hypothesis import strategies as st

from core import Settings
from core.records.experiment import Choices, Experiment, Pin, Source

names = st.text(min_size=1, max_size=12)
choices = st.builds(
    Choices,
    target=st.none() | names,
    sheet=st.none() | names,
    header=st.none() | st.booleans(),
    kinds=st.dictionaries(names, names, max_size=2).map(lambda kinds: tuple(sorted(kinds.items()))),
    classes=st.none() | st.lists(names, min_size=2, max_size=3).map(tuple),
)
sources = st.sampled_from([Source("iris"), Source("digits")]) | st.builds(
    Source, names, st.just("0123456789abcdef"), choices
)
settings = st.builds(
    Settings,
    trainer=st.sampled_from(["sgd", "softmax", "sklearn"]),
    learning_rate=st.floats(1e-12, 1e4),
    epochs=st.integers(1, 100_000),
    intercept=st.none() | st.booleans(),
    batch_size=st.none() | st.integers(1, 500),
    l2=st.floats(0, 10),
    balance=st.booleans(),
    positive=st.none() | names | st.sampled_from(["1", "true", "null", "1.0"]),
)
experiments = st.builds(Experiment, sources, settings)
pins = st.lists(st.builds(Pin, names.map(str.strip).filter(bool), experiments), max_size=3)
