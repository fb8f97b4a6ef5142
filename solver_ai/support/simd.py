"""SIMD operations on vectors of 32 int32 lanes, for kernels. Numba itself vectorises only long loops."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

LANES = 32
_INT, _WORD = ir.IntType(32), ir.IntType(64)
_VECTOR, _FLOATS = ir.VectorType(_INT, LANES), ir.VectorType(ir.FloatType(), LANES)


class _LanesType(numba.types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _load(typing_context: Any, numbers: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _LANES(numbers, numba.int64), generate


def _store(typing_context: Any, numbers: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return numba.none(numbers, numba.int64, _LANES), generate


def _filled(typing_context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), builder.trunc(args[0], _INT), _INT(0))
        return builder.shuffle_vector(first, first, _VECTOR(None))

    return _LANES(numba.int64), generate


def _ones(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.ctpop.v{LANES}i32", args[0])

    return _LANES(_LANES), generate


def _call(builder: Any, name: str, operand: Any) -> Any:
    kind = ir.FunctionType(operand.type, [operand.type])
    return builder.call(
        builder.module.globals.get(name) or ir.Function(builder.module, kind, name), [operand]
    )


def _pairwise(build: Callable[..., Any], result: Any = _LANES) -> Any:
    def typed(typing_context: Any, one: Any, other: Any) -> Any:
        return result(_LANES, _LANES), lambda context, builder, signature, args: build(builder, *args)

    return intrinsic(typed)


def _comparison(sign: str) -> Any:
    def build(builder: Any, one: Any, other: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_signed(sign, one, other), _INT), _WORD)

    return _pairwise(build, numba.int64)


def _remainder(builder: Any, one: Any, other: Any) -> Any:
    """Python's `%`, through floats, since no processor divides vectors of integers. Exact below 2**23."""
    divisor = builder.select(builder.icmp_signed("==", other, _VECTOR(None)), _VECTOR([1] * LANES), other)
    quotient = builder.fdiv(builder.sitofp(one, _FLOATS), builder.sitofp(divisor, _FLOATS))
    whole = builder.fptosi(_call(builder, f"llvm.floor.v{LANES}f32", quotient), _VECTOR)
    return builder.sub(one, builder.mul(whole, divisor))


# These index a contiguous int32 array as if it were flat. No bounds are checked.
load: Callable[[Any, int], Any] = intrinsic(_load)
store: Callable[[Any, int, Any], None] = intrinsic(_store)
filled: Callable[[int], Any] = intrinsic(_filled)
# The popcount of each lane.
ones: Callable[[Any], Any] = intrinsic(_ones)
both = _pairwise(lambda builder, a, b: builder.and_(a, b))
toggled = _pairwise(lambda builder, a, b: builder.xor(a, b))
plus = _pairwise(lambda builder, a, b: builder.add(a, b))
minus = _pairwise(lambda builder, a, b: builder.sub(a, b))
times = _pairwise(lambda builder, a, b: builder.mul(a, b))
remainder = _pairwise(_remainder)  # 0 where the divisor is 0
least = _pairwise(lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
greatest = _pairwise(lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
# Comparisons give a bit mask, with one bit for each lane.
equal, at_most = _comparison("=="), _comparison("<=")
