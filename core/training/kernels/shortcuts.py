"""Two quicker ways to do what descend_by_row does, for sigmoid outputs without momentum.

With label s = ±1, each row makes

    step = rate · class weight · s · σ(−s · score)
    w ← w − rate · l2 · w + step · x

A step needs its row's score, and the score needs the step before it. So the processor spends most
of a plain loop waiting. Each kernel here finds it something else to do.
"""

import math

from ...arrays import Floats, Ints
from .compiler import kernel
from .descent import Model, Path, Rule, record
from .loss import sigmoid
from .rows import AHEAD, Scaler, read_row, read_vector
from .vectors import WIDTH, larger, load, store, total, zeros


@kernel
def descend_ahead(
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
    """Train one output, scoring each row while the step of the row before is still being found.

    The step then enters as a correction: (w + step · before)·now = w·now + step · (before·now).
    It takes descend_by_row's arguments, but does not bring rows to length 1. x has two lines.
    """
    last, w, b, n_features = x[0], x[1], model.b[0], X.shape[1]
    for j in range(n_features):
        w[j] = model.w[0, j]
    one = 1.0 if rule.intercept else 0.0  # the intercept is the weight of a column of ones
    for epoch in range(len(rates)):
        rows = orders[epoch % len(orders)]
        rate, max_margin = rates[epoch], 0.0
        step = shrink = 0.0  # of the update that has yet to be made
        for i in range(len(rows)):
            row, later = rows[i], rows[min(i + AHEAD, len(rows) - 1)]
            stale = overlap = zeros()
            for j in range(0, n_features, WIDTH):
                now, before = read_vector(X, row, later, j, scaler), load(last, j)
                shrunk = load(w, j) - shrink * load(w, j)
                stale += shrunk * now
                overlap += before * now
                store(w, j, shrunk + step * before)
                store(last, j, now)
            label = y[row]
            sign = 2.0 * label - 1
            margin = sign * (total(stale) + b) + step * (sign * (total(overlap) + one))
            b += step * one
            max_margin = max(max_margin, margin)
            step = rate * rule.class_weights[label] * sign / (1 + math.exp(margin))
            shrink = rate * rule.l2
        for j in range(n_features):
            model.w[0, j] = w[j] = w[j] - shrink * w[j] + step * last[j]
        model.b[0] = b = b + step * one
        record(path, epoch, model, max_margin, math.nan)


@kernel
def descend_side_by_side(
    X: Floats,
    y: Ints,
    orders: Ints,
    scaler: Scaler,
    rule: Rule,
    rates: Floats,
    l2: Floats,
    w: Floats,
    max_margin: Floats,
    x: Floats,
    steps: Floats,
) -> None:
    """Train many models in one pass over the rows. The last axis of each array is the model.

    rates is epochs × models. w is outputs × (features, and then the intercept) × models. Both w
    and max_margin are changed in place. x is room for two rows. steps is room for outputs × models:
    it holds a row's scores, and then its steps.
    """
    n_outputs, n_features, n_models = len(w), X.shape[1], w.shape[2]
    for epoch in range(len(rates)):
        rows = orders[epoch % len(orders)]
        # One visit to a weight makes the last row's update and scores this row. So an epoch
        # begins with no update to make, and ends with a turn that only updates.
        for i in range(len(rows) + 1):
            now, before, has_update = i & 1, ~i & 1, 1.0 if i > 0 else 0.0
            read_row(X, rows, min(i, len(rows) - 1), scaler, x, now)
            for k in range(n_outputs):
                for m in range(0, n_models, WIDTH):
                    step, scores = has_update * load(steps, k, m), zeros()
                    shrink = has_update * load(rates, epoch, m) * load(l2, m)
                    for j in range(n_features):
                        weights = load(w, k, j, m)
                        weights = weights - shrink * weights + x[before, j] * step
                        store(w, k, j, m, weights)
                        scores += x[now, j] * weights
                    if rule.intercept:
                        store(w, k, n_features, m, load(w, k, n_features, m) + step)
                    store(steps, k, m, scores + load(w, k, n_features, m))
            if i == len(rows):
                break
            label = y[rows[i]]
            for m in range(0, n_models, WIDTH):
                if n_outputs == 1:
                    margin = (2.0 * label - 1) * load(steps, 0, m)
                else:
                    rival = load(steps, 1 if label == 0 else 0, m)
                    for k in range(n_outputs):
                        if k != label:
                            rival = larger(rival, load(steps, k, m))
                    margin = load(steps, label, m) - rival
                store(max_margin, m, larger(load(max_margin, m), margin))
            for k in range(n_outputs):
                sign = 1.0 if label == (1 if n_outputs == 1 else k) else -1.0
                pull = sign * rule.class_weights[label]
                for m in range(n_models):
                    steps[k, m] = rates[epoch, m] * pull * sigmoid(-sign * steps[k, m])
