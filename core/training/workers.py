"""Hand pieces of work to joblib: threads, or whatever joblib.parallel_config has chosen."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend

from ..data.dataset import Dataset

Piece = TypeVar("Piece")
Result = TypeVar("Result")
# Does one piece. It pauses now and then, so that it can be stopped, and returns its result.
Work = Callable[[Dataset, Piece], Generator[None, None, Result]]

STEP_SECONDS = 0.15


def share_out(
    work: Work[Piece, Result], data: Dataset, pieces: Iterable[Piece]
) -> Generator[list[Result]]:
    """Yield the results that came in during each short wait, which may be none.

    Closing this starts no further piece, and stops those in this process at their next pause.
    """
    # joblib's configuration belongs to the calling thread, so it is read here.
    n_jobs = get_active_backend()[1] or -1
    parallel = joblib.Parallel(n_jobs, prefer="threads", return_as="generator_unordered")
    shared, inbox = _Shared(data), SimpleQueue[Any]()

    def calls() -> Generator[Any]:
        for piece in pieces:
            if shared.stopped.is_set():
                return
            yield joblib.delayed(_do)(work, shared, piece)

    def collect() -> None:  # in a thread of its own, as joblib cannot wait for just a while
        try:
            for result in parallel(calls()):
                inbox.put(result)
        except BaseException as error:
            inbox.put(error)
        else:
            inbox.put(None)

    Thread(target=collect, name="descentlab-sweep", daemon=True).start()
    try:
        results: list[Result] = []
        deadline = time.monotonic() + STEP_SECONDS
        while True:
            try:
                message = inbox.get(timeout=max(0, deadline - time.monotonic()))
            except Empty:
                yield results
                results, deadline = [], time.monotonic() + STEP_SECONDS
                continue
            if isinstance(message, BaseException):
                raise message
            if message is None:
                yield results
                return
            results.append(message)
    finally:
        shared.stopped.set()


class _Shared:
    """What all pieces have in common. Another process gets the numbers, and a flag of its own."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.stopped = data, Event()

    def __sizeof__(self) -> int:  # Dask sends a large argument once, and not with every piece
        return self.data.X.nbytes

    def __getstate__(self) -> tuple[Any, ...]:
        data = self.data
        return data.name, data.X, data.y, data.feature_names, data.class_names

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.data, self.stopped = Dataset(*state), Event()


def _do(work: Work[Piece, Result], shared: _Shared, piece: Piece) -> Result | None:
    steps = work(shared.data, piece)
    try:
        while not shared.stopped.is_set():
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result
    steps.close()
    return None
