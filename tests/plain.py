"""The trainers as a slow, plain NumPy loop. It shares no code with `core`, so it can judge it."""

from types import SimpleNamespace

import numpy as np
from scipy.special import expit, log_expit, log_softmax
from sklearn import metrics
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.class_weight import compute_sample_weight

# Each trainer's own batch size (None is all rows), reduction and intercept.
OWN = {"sgd": (1, "mean", False), "sigmoid": (None, "mean", True), "softmax": (None, "sum", True)}


def cross_validate(data, settings):
    """Return what train returns for each fold, with the fold's rows and test results added."""
    folds = []
    for train_rows, test_rows in split(data.y, settings):
        X, y = prepare(data.X, train_rows, settings), data.y
        fold = train(X[train_rows], y[train_rows], len(data.class_names), settings)
        fold.train, fold.test, fold.train_loss, fold.test_loss = train_rows, test_rows, [], []
        for w, b in zip(fold.w, fold.b, strict=True):
            scores = X @ w.T + b
            losses = row_losses(scores, y, settings.trainer)
            fold.train_loss.append(losses[train_rows].mean())
            fold.test_loss.append(losses[test_rows].mean())
        fold.test_scores = scores[test_rows]
        folds.append(fold)
    return folds


def split(y, settings):
    rows, seed = np.arange(len(y)), settings.seed
    if settings.split == "holdout":
        return [train_test_split(rows, test_size=settings.test_size, random_state=seed)]
    splitter = {
        "stratified": StratifiedKFold(settings.folds, shuffle=True, random_state=seed),
        "shuffled": KFold(settings.folds, shuffle=True, random_state=seed),
        "kfold": KFold(settings.folds),
    }[settings.split]
    return list(splitter.split(rows, y))


def prepare(X, train_rows, settings):
    """Return all of X, filled and scaled as the fold with these training rows sees it."""
    medians = np.ma.median(np.ma.masked_invalid(X[train_rows]), axis=0).filled(0)
    X = np.where(np.isnan(X), medians, X)
    seen = X[train_rows] if settings.scale_on == "train" else X
    if settings.scaling == "none":
        return X
    if settings.scaling == "row_l2":
        return normalize(X)
    if settings.scaling == "standard":
        return StandardScaler().fit(seen).transform(X)
    divisor = np.linalg.norm(seen, ord=np.inf if settings.scaling == "max_abs" else 2, axis=0)
    return X / np.where(divisor == 0, 1, divisor)


def train(X, y, n_classes, settings):
    """Return w, b and max_margin as lists with an entry for each epoch, from 0."""
    batch_size, reduction, intercept = OWN[settings.trainer]
    batch_size = settings.batch_size or batch_size or len(y)
    reduction = settings.reduction or reduction
    intercept = intercept if settings.intercept is None else settings.intercept
    row_weights = compute_sample_weight("balanced" if settings.balance else None, y)
    targets = np.eye(n_classes)[y]
    if n_classes == 2 and settings.trainer != "softmax":
        targets = targets[:, 1:]

    w, b = np.zeros((targets.shape[1], X.shape[1])), np.zeros(targets.shape[1])
    w_velocity, b_velocity, max_margin = 0, 0, 0.0
    path = SimpleNamespace(w=[w], b=[b], max_margin=[max_margin])
    random = np.random.default_rng(settings.seed)
    for epoch in range(1, settings.epochs + 1):
        rate = settings.learning_rate / (1 if settings.schedule == "constant" else np.sqrt(epoch))
        order = random.permutation(len(y)) if settings.shuffle_rows else np.arange(len(y))
        for start in range(0, len(y), batch_size):
            rows = order[start : start + batch_size]
            scores = X[rows] @ w.T + b
            max_margin = max(max_margin, margins(scores, y[rows]).max())
            if settings.trainer == "softmax":
                errors = np.exp(log_softmax(scores, axis=1)) - targets[rows]
            else:
                errors = expit(scores) - targets[rows]
            errors *= row_weights[rows, None] / (len(rows) if reduction == "mean" else 1)
            w_velocity = settings.momentum * w_velocity + errors.T @ X[rows] + settings.l2 * w
            w = w - rate * w_velocity
            if intercept:
                b_velocity = settings.momentum * b_velocity + errors.sum(axis=0)
                b = b - rate * b_velocity
        path.w.append(w)
        path.b.append(b)
        path.max_margin.append(max_margin)
    return path


def log_probabilities(scores, trainer):
    """Return rows × classes, from scores of rows × outputs."""
    if scores.shape[1] == 1:
        return log_expit(np.hstack([-scores, scores]))
    return log_softmax(log_expit(scores) if trainer in ("sgd", "sigmoid") else scores, axis=1)


def row_losses(scores, y, trainer):
    return -log_probabilities(scores, trainer)[np.arange(len(y)), y]


def margins(scores, y):
    if scores.shape[1] == 1:
        return scores[:, 0] * np.where(y == 1, 1, -1)
    others = scores.copy()
    others[np.arange(len(y)), y] = -np.inf
    return scores[np.arange(len(y)), y] - others.max(axis=1)


def predict(scores):
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def score(y, predicted, n_classes, positive=1):
    """Return F1, precision, recall and accuracy, by scikit-learn."""
    scored = [positive] if n_classes == 2 else None
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, predicted, labels=scored, average="macro", zero_division=0
    )
    accuracy = metrics.accuracy_score(y, predicted)
    return {"f1": f1, "precision": precision, "recall": recall, "accuracy": accuracy}
