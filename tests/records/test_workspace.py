import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError, Settings
from core.records.experiment import Choices, Experiment, Pin, Source
from core.records.workspace import VERSION, Workspace, read_workspace, write_workspace
from tests.records.examples import experiments, pins, sources

SAMPLES = Path(__file__).with_name("samples")
SAMPLE = (SAMPLES / "workspace-1.json").read_bytes()


@given(experiments, pins, st.lists(sources, max_size=2), st.lists(experiments, max_size=2))
def test_a_workspace_gives_back_what_was_saved(current, pinned, tables, tuned):
    workspace = Workspace(current, pinned, tables, tuned)
    assert read_workspace(write_workspace(workspace).encode()) == workspace


def test_each_format_version_has_a_sample():
    versions = {json.loads(path.read_bytes())["version"] for path in SAMPLES.glob("*.json")}
    assert versions == set(range(1, VERSION + 1))


def test_version_1_opens_whole():
    choices = Choices("Art", "Blatt 2", True, (("Zone", "category"),), ("a", "B"))
    table = Source("Größen.xlsx", "0123456789abcdef", choices)
    current = Experiment(table, Settings("softmax", learning_rate=0.37, positive="a"))
    first = Experiment(Source("breast_cancer"), Settings(scale_on="all", split="kfold"))
    assert read_workspace(SAMPLE) == Workspace(current, [Pin("<b>A</b>", first)], [table], [first])


def test_a_workspace_saved_by_an_editor_with_a_byte_order_mark_opens():
    assert read_workspace(SAMPLE.decode().encode("utf-8-sig")) == read_workspace(SAMPLE)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (SAMPLE.replace(b'"version": 1', b'"version": 99'), "99, newer.*Upgrade"),
        (SAMPLE.replace(b'"version": 1', b'"version": 0'), "version"),
        (SAMPLE.replace(b'"version": 1', b'"version": "1"'), "version"),
        (SAMPLE[:200], "cut off"),
        (b"", "cut off"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not a Descent Lab workspace"),
        (b" " * 6_000_000, "too large"),
        (SAMPLE.replace(b"0.37", b"-1"), "learning_rate is -1"),
        (SAMPLE.replace(b'"momentum"', b'"inertia"'), "inertia"),
        (SAMPLE.replace(b'"pins"', b'"pens"'), "pins"),
        (SAMPLE.replace(b"breast_cancer", b"../secrets"), "no built-in dataset"),
        (SAMPLE.replace(b'"header": true', b'"header": 3'), "header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_newer_or_damaged_workspace_is_refused_with_the_reason(content, reason):
    with pytest.raises(InputError, match=reason):
        read_workspace(content)
