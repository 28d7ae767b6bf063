"""Rates and values at the ends of their ranges, and runs that overflow."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import Dataset, Settings, cross_validate, load_dataset
from tests import plain
from tests.training.cases import DESCENT_TRAINERS, SCALINGS, TRAINERS, table

pytestmark = pytest.mark.filterwarnings("error")


def assert_all_finite(run):
    numbers = run.predictions().select_dtypes("number")
    for values in (run.coef, run.intercept, run.train_loss, run.test_loss, run.scores(), numbers):
        assert np.isfinite(np.asarray(values)).all()


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("trainer", DESCENT_TRAINERS)
@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_no_rate_in_range_gives_nan_or_a_warning(name, trainer, scaling):
    for rate, momentum in [(1e-12, 0), (1e-4, 0), (1, 0), (100, 0), (1e4, 0), (1e4, 0.999)]:
        settings = Settings(trainer, scaling, learning_rate=rate, momentum=momentum, folds=2)
        run = cross_validate(load_dataset(name), settings)
        assert run.status == "finished"
        assert_all_finite(run)


@pytest.mark.parametrize("unit", [1e-300, 1e-20, 1e200, 1e307])
@pytest.mark.parametrize("scaling", [scaling for scaling in SCALINGS if scaling != "none"])
def test_scaling_undoes_any_unit(scaling, unit):
    data, settings = table(missing=0.1), Settings(scaling=scaling, epochs=3)
    rescaled = cross_validate(Dataset.from_arrays(data.X * unit, data.y), settings)
    assert_allclose(rescaled.coef, cross_validate(data, settings).coef, atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("trainer", TRAINERS)
def test_blank_columns_and_rows_change_no_other_weight(trainer, scaling):
    data, settings = table(), Settings(trainer, scaling, epochs=3, folds=2)
    X = np.array(data.X)
    X[0] = 0
    padded = np.column_stack([X, np.zeros(len(X)), np.full(len(X), np.nan)])
    run, narrow = (cross_validate(Dataset.from_arrays(x, data.y), settings) for x in (padded, X))
    assert_allclose(run.coef[..., :-2], narrow.coef, atol=1e-8)
    assert not run.coef[..., -2:].any()


@pytest.mark.parametrize(("rate", "l2"), [(1, 3), (1e4, 1), (1e4, 1e300)])
@pytest.mark.parametrize("trainer", DESCENT_TRAINERS)
@pytest.mark.parametrize("name", ["iris", "iris_two_class"])
def test_a_run_that_overflows_is_diverged_and_ends_on_finite_numbers(name, trainer, rate, l2):
    settings = Settings(trainer, "none", learning_rate=rate, l2=l2, epochs=1100, folds=2)
    run = cross_validate(load_dataset(name), settings)
    assert (run.status, run.settings) == ("diverged", settings)
    assert run.epochs[-1] < 1100
    assert "Lower the learning rate" in run.notes[0]
    assert_all_finite(run)


def test_a_diverged_run_ends_at_its_last_finite_epoch():
    data, settings = table(2), Settings("sigmoid", learning_rate=1e4, l2=1e5, epochs=60, folds=2)
    with np.errstate(all="ignore"):
        folds = plain.cross_validate(data, settings)
    last = np.isfinite([fold.w for fold in folds]).all(axis=(0, 2, 3)).sum() - 1
    run = cross_validate(data, settings)
    assert run.epochs[-1] == last
    assert_allclose(run.coef, [fold.w[last] for fold in folds], rtol=1e-9)
    assert cross_validate(data, replace(settings, epochs=last)).status == "finished"


@pytest.mark.parametrize("trainer", DESCENT_TRAINERS)
def test_huge_unscaled_values_diverge_quietly(trainer):
    data = table()
    run = cross_validate(Dataset.from_arrays(data.X * 1e300, data.y), Settings(trainer, "none"))
    assert run.status == "diverged"
    assert_all_finite(run)
