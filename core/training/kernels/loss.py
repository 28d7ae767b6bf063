"""The log loss, its slope and the margin, for a block of rows.

scores is outputs × rows: w·x + b for each row in y. A slope is ∂loss/∂score, so a row's gradient is
slope · x for the weights and the slope itself for the intercept. All of it is computed from the
scores, never from probabilities: σ(40) rounds to 1, and log(1 − 1) is infinite.
"""

import math

import numpy as np

from ...arrays import Floats, Ints
from .compiler import inlined, kernel
from .vector_math import exp, log1p


@inlined
def sigmoid(z: float) -> float:
    """σ(z) = 1 / (1 + e⁻ᶻ), arranged so that the exponential cannot overflow."""
    small = exp(-abs(z))
    return (1.0 if z > 0 else small) / (1 + small)


@inlined
def log_sigmoid(z: float) -> float:
    return (0.0 if z > 0 else z) - log1p(exp(-abs(z)))


@inlined
def binary_loss(scores: Floats, y: Ints) -> tuple[float, float]:
    """One output: with s = ±1 for the label, margin = s·score and loss = −log σ(margin)."""
    loss, margins = 0.0, np.empty(len(y))
    for i in range(len(y)):
        sign = 1.0 if y[i] == 1 else -1.0
        margins[i] = margin = sign * scores[0, i]
        loss -= log_sigmoid(margin)
        scores[0, i] = -sign * sigmoid(-margin)
    return loss, _largest(margins)


@inlined
def softmax_loss(scores: Floats, y: Ints) -> tuple[float, float]:
    """One output a class: p = softmax(scores), loss = −log p[y], slope = p − [class is y]."""
    n_outputs, n_rows = len(scores), len(y)
    top, margins = _top_and_margins(scores, y)
    others = np.zeros(n_rows)  # the other classes' exponentials, apart: 1 + tiny would lose them
    for k in range(n_outputs):
        for i in range(n_rows):
            scores[k, i] = power = exp(scores[k, i] - top[i])
            others[i] += 0.0 if y[i] == k else power
    loss, inverse_total = 0.0, top
    for i in range(n_rows):
        behind = 0.0 if margins[i] > 0 else -margins[i]
        own = exp(-behind)
        loss += behind + log1p(others[i] if margins[i] > 0 else others[i] + own - 1)
        inverse_total[i] = 1 / (own + others[i])
    for k in range(n_outputs):
        for i in range(n_rows):
            power, rest = scores[k, i], others[i]
            scores[k, i] = (-rest if y[i] == k else power) * inverse_total[i]
    return loss, _largest(margins)


@kernel
def loss_and_slopes(scores: Floats, y: Ints, softmax: bool) -> tuple[float, float]:
    """Return the rows' summed log loss and largest margin. Overwrite scores with the slopes."""
    n_outputs, n_rows = len(scores), len(y)
    if n_outputs == 1:
        return binary_loss(scores, y)
    if softmax:
        return softmax_loss(scores, y)
    # One against the rest: each output learns from its own sigmoid. The reported probabilities
    # are the sigmoids over their sum, which is the softmax of their logarithms.
    margin = _largest(_top_and_margins(scores, y)[1])
    logs = np.empty((n_outputs, n_rows))
    for k in range(n_outputs):
        for i in range(n_rows):
            sign = 1.0 if y[i] == k else -1.0
            logs[k, i] = log_sigmoid(scores[k, i])
            scores[k, i] = -sign * sigmoid(-sign * scores[k, i])
    return softmax_loss(logs, y)[0], margin


@inlined
def _top_and_margins(scores: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Return each row's highest score, and its own class's score less the best other one."""
    n_outputs, n_rows = len(scores), len(y)
    top, margins = np.empty(n_rows), np.empty(n_rows)
    for i in range(n_rows):
        top[i] = -math.inf
    for k in range(n_outputs):
        for i in range(n_rows):
            score, rival = scores[k, i], top[i]
            top[i] = score if (score > rival) & (y[i] != k) else rival
    for i in range(n_rows):
        own = scores[y[i], i]
        margins[i] = own - top[i]
        top[i] = max(own, top[i])
    return top, margins


@inlined
def _largest(values: Floats) -> float:
    largest = -math.inf
    for i in range(len(values)):
        if values[i] > largest:
            largest = values[i]
    return largest
