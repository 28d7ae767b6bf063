"""Hand pieces of work to joblib: threads, or whatever joblib.parallel_config has chosen."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import takewhile
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar, cast

import joblib
from joblib.parallel import get_active_backend

from ..data.dataset import Dataset

Piece = TypeVar("Piece")
Result = TypeVar("Result")
# Does one piece. It pauses now and then, so that it can be stopped, and returns its result.
Work = Callable[[Dataset, Piece], Generator[None, None, Result]]

STEP_SECONDS = 0.15


def share_out(
    work: Work[Piece, Result], data: Dataset, pieces: Iterable[Piece], count: int
) -> Generator[list[Result]]:
    """Yield the results that came in during each short wait, if any, until there are count in all.

    Closing this starts no further piece, and stops those in this process at their next pause.
    """
    # joblib's configuration belongs to the calling thread, so it is read here.
    n_jobs = get_active_backend()[1] or -1
    parallel = joblib.Parallel(n_jobs, prefer="threads", return_as="generator_unordered")
    inbox = SimpleQueue[Result | BaseException]()
    shared = _Shared(data, inbox)
    wanted = takewhile(lambda _: not shared.stopped.is_set(), pieces)

    def collect() -> None:  # in a thread of its own, as joblib cannot wait for just a while
        try:
            for result in parallel(joblib.delayed(_do)(work, shared, piece) for piece in wanted):
                if result is not None:
                    inbox.put(result)
        except BaseException as error:
            inbox.put(error)

    Thread(target=collect, name="descentlab-sweep", daemon=True).start()
    try:
        while count:
            results, deadline = list[Result](), time.monotonic() + STEP_SECONDS
            with suppress(Empty):
                while len(results) < count:
                    message = inbox.get(timeout=max(0, deadline - time.monotonic()))
                    if isinstance(message, BaseException):
                        raise message
                    results.append(message)
            count -= len(results)
            yield results
    finally:
        shared.stopped.set()


class _Shared:
    """What all pieces have in common. Another process gets only the numbers."""

    def __init__(self, data: Dataset, inbox: SimpleQueue[Any]) -> None:
        self.data, self.stopped = data, Event()
        self.inbox: SimpleQueue[Any] | None = inbox

    def __sizeof__(self) -> int:  # Dask sends a large argument once, and not with every piece
        return self.data.X.nbytes

    def __getstate__(self) -> tuple[Any, ...]:
        data = self.data
        return data.name, data.X, data.y, data.feature_names, data.class_names

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.data, self.stopped, self.inbox = Dataset(*state), Event(), None


def _do(work: Work[Piece, Result], shared: _Shared, piece: Piece) -> Result | None:
    """Do a piece. A thread delivers its own result, as joblib looks for one only every 10 ms."""
    steps = work(shared.data, piece)
    try:
        while not shared.stopped.is_set():
            next(steps)
    except StopIteration as end:
        if shared.inbox is None:
            return cast(Result, end.value)
        shared.inbox.put(end.value)
    return None
