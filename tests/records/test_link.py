from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import Settings
from core.records.experiment import MAX_PINS, Choices, Experiment, Pin, Source
from core.records.link import read_link, write_link
from tests.records.examples import experiments, pins


def read(query):
    return read_link(parse_qsl(query, keep_blank_values=True))


@given(experiments, pins)
def test_a_link_gives_back_what_was_written(experiment, pinned):
    link = read(write_link(experiment, {"epoch": "7", "fold": "2"}, pinned))
    assert (link.experiment, link.pins, link.faults) == (experiment, pinned, [])
    assert link.view == {"epoch": "7", "fold": "2"}


def test_no_query_is_reference_run_a():
    assert read("").experiment == Experiment(
        Source("breast_cancer"), Settings(scale_on="all", split="kfold")
    )


def test_a_link_of_the_first_release_keeps_opening():
    link = read(
        "data=my+table.csv&file=0123456789abcdef&read=%7B%22target%22%3A%22y%22%7D"
        "&trainer=softmax&learning_rate=1e-05&intercept=false&positive=2&epoch=3"
        "&pin=name%3DRun%2B1%26data%3Diris%26folds%3D3"
    )
    assert link.experiment == Experiment(
        Source("my table.csv", "0123456789abcdef", Choices(target="y")),
        Settings("softmax", learning_rate=1e-5, intercept=False, positive="2"),
    )
    assert link.pins == [Pin("Run 1", Experiment(Source("iris"), Settings(folds=3)))]
    assert link.faults == []


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ("learning_rate=fast", "learning_rate"),
        ("learning_rate=NaN", "learning_rate"),
        ("epochs=0", "epochs"),
        ("epoch=-1", "epoch"),
        ("epoch=٣", "epoch"),
        ("colour_scheme=red", "colour_scheme"),
        ("pin=name%3Dx%26data%3Diris%26folds%3D1", "The pin “x”"),
        ("pin=", "left out"),
        ("seed=" + "[" * 100_000, "seed"),
    ],
    ids=lambda text: text[:24],
)
def test_a_damaged_link_keeps_what_is_valid_and_names_what_is_not(damage, named):
    link = read(f"data=wine&scaling=standard&{damage}")
    assert link.experiment == Experiment(Source("wine"), Settings(scaling="standard"))
    (fault,) = link.faults
    assert named in fault
    assert len(fault) < 250


def test_a_link_cannot_name_a_path():
    link = read("data=/etc/passwd&learning_rate=0.5")
    assert link.experiment == Experiment(Source("breast_cancer"), Settings(learning_rate=0.5))
    assert "no built-in dataset" in link.faults[0]


def test_pins_past_the_limit_are_named():
    many = [Pin(f"p{n}", Experiment.reference("B")) for n in range(MAX_PINS + 1)]
    link = read(write_link(Experiment.reference("A"), {}, many))
    assert link.pins == many[:-1]
    assert f"p{MAX_PINS}" in link.faults[0]


@given(st.lists(st.tuples(st.sampled_from(["data", "file", "read", "pin", "l2", "x"]), st.text())))
def test_any_query_opens_something(pairs):
    assert isinstance(read_link(pairs).experiment.settings, Settings)
