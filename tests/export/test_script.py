"""An exported script, when run, prints the run's scores."""

import ast
import io
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from core import Dataset, Settings, cross_validate, export_script, load_dataset
from core.export.script import data_file_name, export_data
from core.export.snippet import fit_snippet
from core.training.presets import REFERENCE_RUNS
from tests import plain
from tests.training.cases import SCALINGS, SPLITS, TRAINERS, calm_settings, table, tables

AWKWARD = ['"""\nraise SystemExit', "it's\r1/0\\", "{x} %s \0\u2028 Größe", "coding: rot13"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("scripts")


def save(run, code, folder):
    if name := data_file_name(run):
        (folder / name).write_bytes(export_data(run))
    (folder / "exported.py").write_text(code, encoding="utf-8")
    return str(folder / "exported.py")


def assert_prints_scores(printed, run):
    scores = pd.read_csv(io.StringIO(printed), sep=r"\s+")
    assert list(scores) == list(run.scores())
    assert_allclose(scores, run.scores(), rtol=1e-9, atol=1e-6)


def assert_script_repeats(run, folder):
    with redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(save(run, export_script(run), folder))
    assert_prints_scores(printed.getvalue(), run)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("trainer", TRAINERS)
def test_each_trainer_scaling_and_split(trainer, scaling, split, folder):
    settings = Settings(
        trainer, scaling, learning_rate=0.03, epochs=3, split=split, folds=2, seed=5
    )
    for data in (table(2), table(3, missing=0.1)):
        assert_script_repeats(cross_validate(data, settings), folder)


@given(tables, calm_settings, st.sampled_from([None, "0"]))
def test_any_mix_of_settings(folder, data, settings, positive):
    assert_script_repeats(cross_validate(data, replace(settings, positive=positive)), folder)


@pytest.mark.parametrize("letter", REFERENCE_RUNS)
def test_the_reference_runs(letter, folder):
    _, name, settings = REFERENCE_RUNS[letter]
    run = cross_validate(load_dataset(name), settings)
    assert_script_repeats(run, folder)
    assert len(export_script(run).splitlines()) < 90


def test_the_sklearn_trainers_own_settings(folder):
    settings = Settings("sklearn", intercept=False, balance=True, folds=2)
    assert_script_repeats(cross_validate(table(), settings), folder)


@pytest.mark.parametrize("labels", ["aaabbb", "aabbcc", "aaaabc", "abcabcabd"])
@pytest.mark.parametrize("trainer", TRAINERS)
def test_folds_that_never_train_on_a_class_or_a_column(trainer, labels, folder):
    X = np.column_stack([np.arange(len(labels)), [1] + [np.nan] * (len(labels) - 1)])
    settings = Settings(trainer, epochs=2, split="kfold", folds=2, balance=True)
    assert_script_repeats(cross_validate(Dataset.from_arrays(X, list(labels)), settings), folder)


def test_a_diverged_run_is_repeated_up_to_its_last_epoch(folder):
    run = cross_validate(table(2), Settings("sigmoid", learning_rate=1e4, l2=1e5, epochs=60))
    assert run.status == "diverged"
    assert_script_repeats(run, folder)


def test_it_runs_alone_from_any_folder_on_three_libraries(tmp_path):
    run = cross_validate(load_dataset("moons"), Settings(epochs=3))
    code = export_script(run)
    command = [sys.executable, "-I", save(run, code, tmp_path)]
    assert_prints_scores(subprocess.check_output(command, cwd=tmp_path.parent, text=True), run)
    imports = [
        node for node in ast.parse(code).body if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    modules = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert modules == {"pathlib", "numpy", "pandas", "sklearn"}


def test_it_spells_out_only_the_settings_in_use():
    code = export_script(cross_validate(load_dataset("iris"), Settings("softmax", "none")))
    for word in ("velocity", "L2", "BATCH", "permutation", "prepare", "sigmoid", "row_weights"):
        assert word not in code


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(text, folder):
    base = table(2, n_features=1)
    data = Dataset(text, base.X, base.y, [text], ["plain", text])
    run = cross_validate(data, Settings(epochs=2, positive=text))
    assert_script_repeats(run, folder)
    assert repr(text) in export_script(run)


@pytest.mark.parametrize("name", ["breast_cancer", "iris", "iris_two_class", "wine", "digits"])
def test_data_that_scikit_learn_ships_needs_no_file_under_any_name(name, folder):
    run = cross_validate(replace(load_dataset(name), name="mine"), Settings("sigmoid", epochs=2))
    assert data_file_name(run) is None
    assert_script_repeats(run, folder)


def test_other_data_under_a_shipped_name_needs_its_file():
    iris = load_dataset("iris")
    for data in (replace(iris, X=iris.X + 1e-9), replace(iris, y=iris.y[::-1])):
        assert data_file_name(cross_validate(data, Settings(epochs=1))) == "iris.npz"


@pytest.mark.parametrize(
    ("name", "file_name"),
    [("my data.csv", "my_data.npz"), ('../"up".csv', "up.npz"), ("", "data.npz"), ("é", "é.npz")],
)
def test_the_data_files_name_is_plain(name, file_name):
    run = cross_validate(replace(table(), name=name), Settings(epochs=1))
    assert data_file_name(run) == file_name


@pytest.mark.parametrize(
    "data",
    [load_dataset("wine"), replace(table(missing=0.1), name=AWKWARD[0])],
    ids=["wine", "own"],
)
def test_the_snippet_fits_the_runs_model_on_all_rows(data, tmp_path, monkeypatch, capsys):
    settings = Settings(
        "softmax", "standard", epochs=4, batch_size=8, shuffle_rows=True, seed=3, momentum=0.5
    )
    run = cross_validate(data, settings)
    monkeypatch.chdir(tmp_path)
    model = runpy.run_path(save(run, fit_snippet(run), tmp_path))["model"]

    X = plain.prepare(data.X, np.arange(len(data.y)), settings)
    path = plain.train(X, data.y, 3, settings)
    assert_allclose(model.coef_, path.w[-1], atol=1e-9)
    answers = np.array(data.class_names)[plain.predict(X[:5] @ path.w[-1].T + path.b[-1])]
    assert capsys.readouterr().out == f"{answers}\n"
