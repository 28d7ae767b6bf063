"""Score rows a block at a time, and measure the loss curves that way.

The caller lends the room: x for BLOCK scaled rows (from padded_zeros), scores for outputs × BLOCK,
and labels for BLOCK classes. In a short block, what lies past the last row means nothing.
"""

from ...arrays import Floats, Ints
from .compiler import inlined, kernel
from .loss import log_sigmoid, loss_and_slopes
from .rows import Scaler, read_row
from .vectors import WIDTH, load, load_within, total, zeros

BLOCK = 64  # rows: few enough to stay in the processor's cache


@inlined
def score_block(
    X: Floats,
    rows: Ints,
    start: int,
    stop: int,
    scaler: Scaler,
    w: Floats,
    b: Floats,
    x: Floats,
    scores: Floats,
) -> None:
    """Write the scaled X[rows[start:stop]] to x, and w·x + b to scores.

    Four rows and two outputs, p and q, go together, so that each number fetched is used again.
    """
    for i in range(0, stop - start, 4):
        for at in range(i, min(i + 4, stop - start)):
            read_row(X, rows, start + at, scaler, x, at)
        for p in range(0, len(w), 2):
            q = min(p + 1, len(w) - 1)
            p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = zeros()
            for j in range(0, w.shape[1], WIDTH):
                x0, x1 = load(x, i, j), load(x, i + 1, j)
                x2, x3 = load(x, i + 2, j), load(x, i + 3, j)
                wp, wq = load_within(w, p, j), load_within(w, q, j)
                p0, p1, p2, p3 = p0 + wp * x0, p1 + wp * x1, p2 + wp * x2, p3 + wp * x3
                q0, q1, q2, q3 = q0 + wq * x0, q1 + wq * x1, q2 + wq * x2, q3 + wq * x3
            scores[p, i], scores[q, i] = total(p0) + b[p], total(q0) + b[q]
            scores[p, i + 1], scores[q, i + 1] = total(p1) + b[p], total(q1) + b[q]
            scores[p, i + 2], scores[q, i + 2] = total(p2) + b[p], total(q2) + b[q]
            scores[p, i + 3], scores[q, i + 3] = total(p3) + b[p], total(q3) + b[q]


@inlined
def read_labels(y: Ints, rows: Ints, start: int, stop: int, labels: Ints) -> Ints:
    for i in range(stop - start):
        labels[i] = y[rows[start + i]]
    return labels[: stop - start]


@kernel
def add_losses(
    X: Floats,
    y: Ints,
    rows: Ints,
    scaler: Scaler,
    w: Floats,
    b: Floats,
    x: Floats,
    scores: Floats,
    labels: Ints,
    losses: Floats,
    softmax: bool,
) -> None:
    """Add each model's mean log loss to losses. w and b hold one model's outputs after another."""
    n_outputs = len(w) // len(losses)
    for start in range(0, len(rows), BLOCK):
        stop = min(start + BLOCK, len(rows))
        score_block(X, rows, start, stop, scaler, w, b, x, scores)
        classes = read_labels(y, rows, start, stop, labels)
        for m in range(len(losses)):
            own = scores[m * n_outputs : (m + 1) * n_outputs]
            losses[m] += loss_and_slopes(own, classes, softmax)[0] / len(rows)


@kernel
def add_binary_losses(
    X: Floats,
    y: Ints,
    rows: Ints,
    scaler: Scaler,
    w: Floats,
    b: Floats,
    x: Floats,
    scores: Floats,
    labels: Ints,
    losses: Floats,
) -> None:
    """The same for models with one output. Kept apart, it is quicker to run and to compile."""
    for start in range(0, len(rows), BLOCK):
        stop = min(start + BLOCK, len(rows))
        score_block(X, rows, start, stop, scaler, w, b, x, scores)
        classes = read_labels(y, rows, start, stop, labels)
        for m in range(len(losses)):
            loss = 0.0
            for i in range(len(classes)):
                loss -= log_sigmoid(scores[m, i] if classes[i] == 1 else -scores[m, i])
            losses[m] += loss / len(rows)
