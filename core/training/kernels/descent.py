"""Gradient descent. For each batch of rows:

    g = the gradient of the batch's log loss, summed or averaged, plus l2 · w
    v ← momentum · v + g
    w ← w − rate · v

Both kernels do just that. descend_by_row is for batches of one row, where a matrix product costs
more than it saves. They take the same arguments:

    orders   the training rows of each epoch, in order; a single line serves every epoch
    rates    each epoch's learning rate
    model    changed in place
    path     receives the state after each epoch
    x        room for one scaled row, or for a block of them
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from .blocks import BLOCK, read_labels, score_block
from .compiler import inlined, kernel
from .loss import loss_and_slopes
from .rows import Scaler, read_row


class Rule(NamedTuple):
    """The parts of the update that stay the same through a run."""

    softmax: bool
    intercept: bool
    batch_size: int
    sums_loss: bool
    l2: float
    momentum: float
    class_weights: Floats


class Model(NamedTuple):
    w: Floats  # outputs × features
    b: Floats
    w_velocity: Floats
    b_velocity: Floats


class Path(NamedTuple):
    w: Floats  # epochs × outputs × features
    b: Floats
    max_margin: Floats  # the largest that a row had just before its update, in that epoch
    met_loss: Floats  # the mean loss that rows had just before their update; batches only


@kernel
def descend_by_row(
    X: Floats,
    y: Ints,
    orders: Ints,
    scaler: Scaler,
    rule: Rule,
    rates: Floats,
    model: Model,
    path: Path,
    x: Floats,
) -> None:
    """Update after every row. With label s = ±1, that is w ← w + rate · σ(−s w·x) · s · x."""
    w, b, w_velocity, b_velocity = model
    n_outputs, n_features = w.shape
    scores = np.empty(n_outputs)
    for epoch in range(len(rates)):
        rows = orders[epoch % len(orders)]
        rate, max_margin = rates[epoch], 0.0
        for i in range(len(rows)):
            read_row(X, rows, i, scaler, x, 0)
            label = y[rows[i]]
            for k in range(n_outputs):
                score = b[k]
                for j in range(n_features):
                    score += w[k, j] * x[0, j]
                scores[k] = score
            max_margin = max(max_margin, _scores_to_slopes(scores, label, rule.softmax))
            for k in range(n_outputs):
                slope = scores[k] * rule.class_weights[label]
                if rule.momentum == 0:  # then v is g, and need not be kept
                    for j in range(n_features):
                        w[k, j] -= rate * (slope * x[0, j] + rule.l2 * w[k, j])
                else:
                    for j in range(n_features):
                        gradient = slope * x[0, j] + rule.l2 * w[k, j]
                        w_velocity[k, j] = rule.momentum * w_velocity[k, j] + gradient
                        w[k, j] -= rate * w_velocity[k, j]
                if rule.intercept:
                    b_velocity[k] = rule.momentum * b_velocity[k] + slope
                    b[k] -= rate * b_velocity[k]
        record(path, epoch, model, max_margin, math.nan)


@kernel
def descend_by_batch(
    X: Floats,
    y: Ints,
    orders: Ints,
    scaler: Scaler,
    rule: Rule,
    rates: Floats,
    model: Model,
    path: Path,
    x: Floats,
) -> None:
    """Update after every batch. A large batch is read a block at a time."""
    w, b, w_velocity, b_velocity = model
    n_outputs, n_features = w.shape
    slopes, labels = np.empty((n_outputs, BLOCK)), np.empty(BLOCK, np.int64)
    w_gradient, b_gradient = np.zeros((n_outputs, n_features)), np.zeros(n_outputs)
    for epoch in range(len(rates)):
        rows = orders[epoch % len(orders)]
        rate, max_margin, met_loss = rates[epoch], 0.0, 0.0
        for first in range(0, len(rows), rule.batch_size):
            last = min(first + rule.batch_size, len(rows))
            for start in range(first, last, BLOCK):
                stop = min(start + BLOCK, last)
                score_block(X, rows, start, stop, scaler, w, b, x, slopes)
                classes = read_labels(y, rows, start, stop, labels)
                loss, margin = loss_and_slopes(slopes, classes, rule.softmax)
                met_loss += loss / len(rows)
                max_margin = max(max_margin, margin)
                _add_gradient(x, classes, slopes, rule.class_weights, w_gradient, b_gradient)
            share = 1.0 if rule.sums_loss else 1 / (last - first)
            for k in range(n_outputs):
                for j in range(n_features):
                    gradient = share * w_gradient[k, j] + rule.l2 * w[k, j]
                    w_velocity[k, j] = rule.momentum * w_velocity[k, j] + gradient
                    w[k, j] -= rate * w_velocity[k, j]
                    w_gradient[k, j] = 0.0
                if rule.intercept:
                    b_velocity[k] = rule.momentum * b_velocity[k] + share * b_gradient[k]
                    b[k] -= rate * b_velocity[k]
                b_gradient[k] = 0.0
        record(path, epoch, model, max_margin, met_loss)


@inlined
def _scores_to_slopes(scores: Floats, label: int, softmax: bool) -> float:
    """Overwrite one row's scores with ∂loss/∂score, and return its margin."""
    if len(scores) == 1:
        sign = 1.0 if label == 1 else -1.0
        margin = sign * scores[0]
        scores[0] = -sign / (1 + math.exp(margin))  # an overflow gives 0, which is right
        return margin
    own, rival = scores[label], -math.inf
    for k in range(len(scores)):
        if k != label:
            rival = max(rival, scores[k])
    if softmax:
        total = 0.0
        for k in range(len(scores)):
            scores[k] = math.exp(scores[k] - max(own, rival))
            total += scores[k]
        for k in range(len(scores)):
            scores[k] = scores[k] / total - (k == label)
    else:
        for k in range(len(scores)):
            sign = 1.0 if k == label else -1.0
            scores[k] = -sign / (1 + math.exp(sign * scores[k]))
    return own - rival


@inlined
def _add_gradient(
    block: Floats,
    labels: Ints,
    slopes: Floats,
    class_weights: Floats,
    w_gradient: Floats,
    b_gradient: Floats,
) -> None:
    """Add each row's class weight · slope · x to the gradient."""
    n_outputs, n_rows = len(slopes), len(labels)
    row_weights, weighted = np.empty(n_rows), np.empty((n_outputs, n_rows))
    for i in range(n_rows):
        row_weights[i] = class_weights[labels[i]]
    for k in range(n_outputs):
        total = 0.0
        for i in range(n_rows):
            weighted[k, i] = slopes[k, i] * row_weights[i]
            total += weighted[k, i]
        b_gradient[k] += total
    product = np.dot(weighted, block[:n_rows])
    for k in range(n_outputs):
        for j in range(w_gradient.shape[1]):
            w_gradient[k, j] += product[k, j]


@inlined
def record(path: Path, epoch: int, model: Model, max_margin: float, met_loss: float) -> None:
    for k in range(model.w.shape[0]):
        path.b[epoch, k] = model.b[k]
        for j in range(model.w.shape[1]):
            path.w[epoch, k, j] = model.w[k, j]
    path.max_margin[epoch] = max_margin
    path.met_loss[epoch] = met_loss
