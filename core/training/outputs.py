"""From a model's scores (… × outputs × rows) to classes, margins and probabilities."""

import numpy as np
from scipy.special import expit, log_expit
from scipy.special import softmax as normalised_exp

from ..arrays import Floats, Ints


def predicted_classes(scores: Floats) -> Ints:
    if scores.shape[-2] == 1:
        return (scores[..., 0, :] > 0).astype(np.int64)
    return scores.argmax(axis=-2)


def margins(scores: Floats, y: Ints) -> Floats:
    """Return y·score for one output (y = ±1), else the true class's score less the best other."""
    if scores.shape[-2] == 1:
        return scores[..., 0, :] * (2 * y - 1)
    is_true = np.arange(scores.shape[-2])[:, None] == y
    return scores[..., y, np.arange(len(y))] - scores.max(axis=-2, where=~is_true, initial=-np.inf)


def probabilities(scores: Floats, softmax: bool) -> Floats:
    """Return … × classes × rows. One against the rest gives the sigmoids over their sum."""
    if scores.shape[-2] == 1:
        return expit(np.concatenate([-scores, scores], axis=-2))
    return normalised_exp(scores if softmax else log_expit(scores), axis=-2)
