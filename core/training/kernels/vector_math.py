"""exp and log1p as plain arithmetic, good to the last digit or two.

A call to the C library's versions stops a loop from working on several rows at once.
"""

import math

import numpy as np

from .compiler import inlined_as_written

# ln 2 in two parts, so that k · _LN2_HIGH is exact.
_LN2_HIGH = float.fromhex("0x1.62e42fee00000p-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(13, -1, -1))
_ATANH_SERIES = tuple(1 / n for n in range(21, 0, -2))


@inlined_as_written
def exp(x: float) -> float:
    """Return eˣ for x ≤ 0, as 2ᵏ · eʳ with r small enough for a short Taylor series."""
    k = np.floor(x * (1 / math.log(2)) + 0.5)
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * r + coefficient
    # Adding 2⁵² leaves k + 1023 in the low bits. Shifted into the exponent field, that is 2ᵏ.
    bits = np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52
    return 0.0 if x < -708 else series * np.int64(bits).view(np.float64)


@inlined_as_written
def log1p(x: float) -> float:
    """Return ln(1 + x) for x ≥ 0, as k ln 2 + 2 atanh(s), with 1 + x = 2ᵏ (1 + s) / (1 − s)."""
    exponent = np.float64((1 + x) * math.sqrt(2)).view(np.int64) >> 52
    k = np.int32(exponent - 1023)
    shrink = np.int64((2046 - exponent) << 52).view(np.float64)  # 2⁻ᵏ
    excess = x * shrink + (shrink - 1)  # for k = 0 this is x itself, however small
    s = excess / (2 + excess)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (s * s) + coefficient
    return k * math.log(2) + 2 * s * series
