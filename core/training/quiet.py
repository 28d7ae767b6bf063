"""Silence a library's warning where the run's notes say the same thing better."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.Lock()
_restore = ExitStack()
_threads_inside = 0


@contextmanager
def ignoring_warnings(category: type[Warning]) -> Iterator[None]:
    """Act as warnings.catch_warnings, but stay correct when threads overlap.

    The filters are global, so only the last thread to leave may put them back.
    """
    global _threads_inside
    with _lock:
        if _threads_inside == 0:
            _restore.enter_context(warnings.catch_warnings())
        _threads_inside += 1
        warnings.simplefilter("ignore", category)
    try:
        yield
    finally:
        with _lock:
            _threads_inside -= 1
            if _threads_inside == 0:
                _restore.close()
