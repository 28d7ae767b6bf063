"""A Vector is eight numbers that the processor adds, subtracts or multiplies in one step.

The compiler finds such steps by itself in a long loop, but a row of 30 features is too short for
it. So the innermost loops go `for j in range(0, n, WIDTH)` and use the operations here, which
exist only inside a kernel. LLVM fits them to whatever processor it finds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ...arrays import Floats

WIDTH = 8

Vector = Any  # to the type checker


def padded_zeros(*shape: int) -> Floats:
    """Return zeros with the last axis rounded up to whole Vectors, each in one cache line."""
    shape = (*shape[:-1], -(-shape[-1] // WIDTH) * WIDTH)
    memory = np.zeros(math.prod(shape) + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start - WIDTH].reshape(shape)


class _VectorType(types.Type):
    """A Vector, as Numba's type checker knows it."""


_VECTOR = _VectorType("Vector")
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INT = ir.IntType(32)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


class _Code:
    """Where an operation writes its instructions, and the arguments that it was called with."""

    def __init__(self, context: Any, builder: Any, kinds: Any, values: Sequence[Any]) -> None:
        self.context, self.builder, self.kinds, self.values = context, builder, kinds, values

    def call(self, name: str, result: Any, *values: Any, **options: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, values, **options)

    def spread(self, value: Any) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    def place(self) -> tuple[Any, Any]:
        """Return the address of array[index], and how many numbers its line has from there."""
        context, builder, kind = self.context, self.builder, self.kinds[0]
        array = context.make_array(kind)(context, builder, self.values[0])
        index = self.values[1 : 1 + kind.ndim]
        address = cgutils.get_item_pointer(context, builder, kind, array, index)
        left = builder.sub(builder.extract_value(array.shape, kind.ndim - 1), index[-1])
        return builder.bitcast(address, _DOUBLES.as_pointer()), left

    def first_lanes(self, count: Any) -> Any:
        lanes = ir.VectorType(count.type, WIDTH)(list(range(WIDTH)))
        return self.builder.icmp_signed("<", lanes, self.spread(count))


def _operation(result: Any) -> Callable[[Callable[[_Code], Any]], Callable[..., Any]]:
    """Make something for kernels to call, from a function that writes its instructions."""

    def define(write: Callable[[_Code], Any]) -> Callable[..., Any]:
        def signature(_: Any, *kinds: Any) -> Any:
            def lower(context: Any, builder: Any, _: Any, packed: Any) -> Any:
                value = write(
                    _Code(context, builder, kinds, cgutils.unpack_tuple(builder, *packed))
                )
                return context.get_dummy_value() if result is types.none else value

            return result(types.StarArgTuple.from_types(kinds)), lower

        return intrinsic(signature)

    return define


@_operation(_VECTOR)
def load(code: _Code) -> Any:
    """load(array, i, j) is array[i, j : j + WIDTH], for an array from padded_zeros."""
    return code.builder.load(code.place()[0], align=8)


@_operation(types.none)
def store(code: _Code) -> None:
    """store(array, i, j, vector) is the reverse of load."""
    code.builder.store(code.values[-1], code.place()[0], align=8)


@_operation(_VECTOR)
def load_within(code: _Code) -> Any:
    """As load, for any float64 array in row order: zeros stand for what is past the line's end."""
    builder, (address, left) = code.builder, code.place()
    vector = cgutils.alloca_once(builder, _DOUBLES)
    with builder.if_else(builder.icmp_signed(">=", left, left.type(WIDTH))) as (whole, part):
        with whole:  # apart, as some processors have no quick way to do the other
            builder.store(builder.load(address, align=8), vector)
        with part:
            given = address, _INT(8), code.first_lanes(left), _DOUBLES(None)
            builder.store(code.call(f"masked.load.v{WIDTH}f64.p0", _DOUBLES, *given), vector)
    return builder.load(vector)


@_operation(types.none)
def prefetch(code: _Code) -> None:
    """prefetch(array, i, j) starts to bring array[i, j] from memory, without waiting for it."""
    code.call("prefetch.p0", ir.VoidType(), code.place()[0], _INT(0), _INT(3), _INT(1))


@_operation(_VECTOR)
def zeros(code: _Code) -> Any:
    """zeros() is a Vector to start a sum from."""
    return _DOUBLES(None)


@_operation(_VECTOR)
def filled(code: _Code) -> Any:
    """filled(vector, stand_ins) is vector with a stand-in for each NaN."""
    vector, stand_ins = code.values
    is_nan = code.builder.fcmp_unordered("uno", vector, vector)
    return code.builder.select(is_nan, stand_ins, vector)


@_operation(_VECTOR)
def larger(code: _Code) -> Any:
    """larger(first, second) is the larger of two Vectors, place by place."""
    first, second = code.values
    return code.builder.select(code.builder.fcmp_ordered(">", second, first), second, first)


@_operation(types.float64)
def total(code: _Code) -> Any:
    """total(vector) is the sum of its numbers."""
    zero, name = ir.DoubleType()(-0.0), f"vector.reduce.fadd.v{WIDTH}f64"
    return code.call(name, zero.type, zero, *code.values, fastmath=("reassoc",))


def _define_operator(sign: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let a sign join two Vectors, or a number and a Vector."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = _Code(context, builder, signature.args, values)
        left = values[0] if signature.args[0] == _VECTOR else code.spread(values[0])
        return getattr(builder, instruction)(left, values[1], flags=("contract",))

    type_callable(sign)(lambda _: lambda left, right: _VECTOR if right == _VECTOR else None)
    for left in (_VECTOR, types.float64):
        lower_builtin(sign, left, _VECTOR)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
