"""Blocks of eight words for kernels, held in vector registers. Numba vectorises only long loops by itself."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import models, register_model

from .kernels import Array, instruction

BLOCK = 8  # words
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, BLOCK)


class _BlockType(numba.types.Type):
    pass


_BLOCK = _BlockType("block")
register_model(_BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


def _load(typing_context: Any, words: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return (_BLOCK(words, numba.int64), generate) if words.layout == "C" else None


def _store(typing_context: Any, words: Any, at: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return (numba.none(words, numba.int64, _BLOCK), generate) if words.layout == "C" else None


def _filled(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _VECTOR(None)
        for place in range(BLOCK):
            block = builder.insert_element(block, args[0], _WORD(place))
        return block

    return _BLOCK(numba.int64), generate


def _both(typing_context: Any, one: Any, other: Any) -> Any:
    return _BLOCK(_BLOCK, _BLOCK), lambda context, builder, signature, args: builder.and_(*args)


def _toggled(typing_context: Any, one: Any, other: Any) -> Any:
    return _BLOCK(_BLOCK, _BLOCK), lambda context, builder, signature, args: builder.xor(*args)


def _plain_load(words: Array, at: int) -> Array:
    return np.array(words.reshape(-1)[at : at + BLOCK])


def _plain_store(words: Array, at: int, block: Array) -> None:
    words.reshape(-1)[at : at + BLOCK] = block


def _plain_filled(word: int) -> Array:
    return np.full(BLOCK, word, np.int64)


# A place counts words from the start of an int64 array, as if it were flat. No bounds are checked.
load: Callable[[Any, int], Any] = instruction(_load, _plain_load)
store: Callable[[Any, int, Any], None] = instruction(_store, _plain_store)
filled: Callable[[int], Any] = instruction(_filled, _plain_filled)
both: Callable[[Any, Any], Any] = instruction(_both, np.bitwise_and)  # AND
toggled: Callable[[Any, Any], Any] = instruction(_toggled, np.bitwise_xor)  # XOR
