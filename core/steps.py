"""Long work is written as a generator, so that a page can show it, and stop it, between steps.

Each step yields the result so far, or None while there is none. The last is the whole result.
"""

from collections import deque
from collections.abc import Iterable
from typing import TypeVar

Result = TypeVar("Result")


def finish(steps: Iterable[Result | None]) -> Result:
    """Do all the steps, and return the last one's result."""
    (result,) = deque(steps, maxlen=1)
    assert result is not None
    return result
