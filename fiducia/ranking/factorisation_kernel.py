"""The factorisation machine's inner loop. The tests hold a plain version of the same steps.

LLVM does not vectorise loops as short as eight factors, so this file gives numba a type of eight floats that fits
one register. Nothing is reordered or fused, so every processor computes the same bits.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_ROWS_AHEAD = 6
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):
    """Eight 32-bit floats."""


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    block = builder.mul(arguments[1], arguments[1].type(LANES))
    return builder.bitcast(builder.gep(data, [block]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, block: Any) -> Any:
    """The `block`th eight floats of a contiguous array."""
    return _lanes(array, types.intp), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def _store(_: Any, array: Any, block: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def _prefetch(_: Any, array: Any, block: Any) -> Any:
    """Start to bring a block into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), ir.IntType(8).as_pointer())
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # To read, to keep near, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *hints])

    return types.void(array, types.intp), emit


@intrinsic
def _spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return _lanes(types.float32), emit


@intrinsic
def _total(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for distance in (4, 2, 1):
            partners = _INDICES([lane ^ distance for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_lanes), emit


@intrinsic
def _not_negative(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", arguments[0], _VECTOR(None)), arguments[0], _VECTOR(None))

    return _lanes(_lanes), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda *call: getattr(call[1], instruction)(*call[3])

    overload(operation)(
        lambda left, right: (lambda left, right: apply(left, right)) if left == right == _lanes else None
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@njit(cache=True, nogil=True, error_model="numpy")
def descend(
    features: np.ndarray,
    values: np.ndarray,
    targets: np.ndarray,
    training: int,
    bias: np.float32,
    weights: np.ndarray,
    factors: np.ndarray,
    weight_penalties: np.ndarray,
    factor_penalties: np.ndarray,
    rate: np.float32,
    passes: int,
    fields: tuple[int, ...],
    blocks: tuple[int, ...],
) -> np.float32:
    """Learn from the first `training` rows, adapting the penalties on the rest. Returns the bias; the rest is in place.

    `fields` and `blocks` (of eight factors) matter only by their lengths, which numba knows when compiling, so that
    their loops unroll. A field that a row lacks has the value 0 and a feature whose parameters are all 0.
    """
    width, depth = len(fields), len(blocks)
    zero, step = np.float32(0), np.float32(2) * rate
    steps = _spread(step)
    lowest, highest = targets.min(), targets.max()
    weight_slopes, factor_slopes = np.zeros_like(weights), np.zeros_like(factors)
    sums = np.zeros((depth, LANES), np.float32)
    ahead = np.zeros((width, depth, LANES), np.float32)
    held = training

    for finished in range(passes):
        for row in range(training):
            for field in range(width):
                for soon in (row + _ROWS_AHEAD, held + _ROWS_AHEAD):
                    feature = features[min(soon, len(targets) - 1), field]
                    _prefetch(factors, feature * depth)
                    _prefetch(factor_slopes, feature * depth)

            # The parameters' step, on a training row.
            linear, pairs = zero, _spread(zero)
            for field in range(width):
                linear += weights[features[row, field]] * values[row, field]
            for block in range(depth):
                total = _spread(zero)
                for field in range(width):
                    term = _load(factors, features[row, field] * depth + block) * _spread(values[row, field])
                    pairs, total = pairs + term * total, total + term
                _store(sums, block, total)
            error = min(max(bias + (linear + _total(pairs)), lowest), highest) - targets[row]
            bias -= step * error
            for field in range(width):
                feature, value = features[row, field], values[row, field]
                weight_slopes[feature] = slope = error * value
                weights[feature] -= step * (slope + weight_penalties[field] * weights[feature])
                for block in range(depth):
                    own = _load(factors, feature * depth + block)
                    slopes = _spread(slope) * (_load(sums, block) - own * _spread(value))
                    penalty = _load(factor_penalties, field * depth + block) * own
                    _store(factor_slopes, feature * depth + block, slopes)
                    _store(factors, feature * depth + block, own - steps * (slopes + penalty))
            if finished == 0 or training == len(targets):
                continue

            # The penalties' step, on a validation row, with the parameters as their next step would leave them.
            linear, pairs = zero, _spread(zero)
            for field in range(width):
                feature = features[held, field]
                weight = weights[feature] - step * (weight_slopes[feature] + weight_penalties[field] * weights[feature])
                linear += weight * values[held, field]
            for block in range(depth):
                total = _spread(zero)
                for field in range(width):
                    place = features[held, field] * depth + block
                    own = _load(factors, place)
                    slopes = _load(factor_slopes, place) + _load(factor_penalties, field * depth + block) * own
                    term = (own - steps * slopes) * _spread(values[held, field])
                    _store(ahead, field * depth + block, term)
                    pairs, total = pairs + term * total, total + term
                _store(sums, block, total)
            error = min(max(bias + (linear + _total(pairs)), lowest), highest) - targets[held]
            for field in range(width):
                feature, push = features[held, field], error * (step * step * values[held, field])
                weight_penalties[field] = max(zero, weight_penalties[field] + push * weights[feature])
                for block in range(depth):
                    place = field * depth + block
                    others = _load(sums, block) - _load(ahead, place)
                    change = _spread(push) * (_load(factors, feature * depth + block) * others)
                    _store(factor_penalties, place, _not_negative(_load(factor_penalties, place) + change))
            held = held + 1 if held + 1 < len(targets) else training
    return bias
