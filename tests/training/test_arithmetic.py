"""Gradients against finite differences, and the kernels' own exp and log1p against NumPy's."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_expit

from core import Settings, cross_validate
from core.training.kernels.vector_math import exp, log1p
from tests import plain
from tests.training.cases import table


@pytest.mark.parametrize("reduction", ["mean", "sum"])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("trainer", ["sigmoid", "softmax"])
def test_a_step_follows_the_gradient_of_the_penalised_loss(trainer, n_classes, reduction):
    data, rate, l2 = table(n_classes), 0.05, 0.3
    settings = Settings(trainer, "none", "train", rate, 4, "holdout", reduction=reduction, l2=l2)
    run = cross_validate(data, settings)
    X, y = data.X[run.folds[0].train], data.y[run.folds[0].train]
    *_, before, after = np.dstack([run.history.w[0], run.history.b[0]])

    def objective(model):
        w, b = model[:, :-1], model[:, -1]
        scores = X @ w.T + b
        if trainer == "softmax":
            loss = plain.row_losses(scores, y, trainer).sum()
        else:  # each output has its own binary loss
            loss = -log_expit(scores * (2 * np.eye(n_classes)[y, -len(w) :] - 1)).sum()
        return loss / (len(y) if reduction == "mean" else 1) + l2 / 2 * (w**2).sum()

    nudges = 1e-5 * np.eye(before.size).reshape(-1, *before.shape)
    slopes = [(objective(before + nudge) - objective(before - nudge)) / 2e-5 for nudge in nudges]
    assert_allclose(((before - after) / rate).ravel(), slopes, rtol=1e-6, atol=1e-8)


@numba.njit
def each_exp(values):
    return np.array([exp(value) for value in values])


@numba.njit
def each_log1p(values):
    return np.array([log1p(value) for value in values])


def test_exp_is_good_to_the_last_digits():
    x = -np.concatenate([np.linspace(0, 708, 50_001), np.geomspace(1e-300, 708, 5001)])
    assert_allclose(each_exp(x), np.exp(x), rtol=1e-15)


def test_exp_is_zero_far_below_zero():
    assert_allclose(each_exp(np.array([-709, -746, -1e4, -1e19, -1e308, -np.inf])), 0, atol=1e-307)


def test_log1p_is_good_to_the_last_digits():
    x = np.concatenate([np.linspace(0, 100, 50_001), np.geomspace(1e-300, 100, 5001)])
    assert_allclose(each_log1p(x), np.log1p(x), rtol=1e-15)
