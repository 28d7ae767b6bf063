"""How a kernel is compiled and cached."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# These let sums run in vector registers. fastmath=True would also drop NaN and infinity checks.
_FAST = {"reassoc", "contract", "nsz", "arcp"}

# Numba files its cache under a function's name. It misses edits to a helper in another file, and
# cannot share an entry between `core` and `descentlab.core`. So both go into the name.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CACHE_TAG = f"{zlib.crc32(__name__.encode() + _SOURCES):08x}"


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls. It frees the GIL, so each fold can have a thread."""
    function.__qualname__ += f"_{_CACHE_TAG}"
    compiled = numba.njit(nogil=True, fastmath=_FAST, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written: compile in each process instead
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return _inlined(function, _FAST)


def inlined_as_written(function: Function) -> Function:
    """Compile a helper whose accuracy depends on the order of its operations."""
    return _inlined(function, {"contract"})


def _inlined(function: Function, flags: set[str]) -> Function:
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compile_it = numba.njit(fastmath=flags, error_model="numpy", forceinline=True, **options)
    return cast(Function, compile_it(function))
