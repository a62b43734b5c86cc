"""Small array helpers."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Accumulate = Callable[[Array], Array]  # `total` or `running`

ZERO = np.zeros((1, 1))
ZERO.flags.writeable = False

EPSILON = float(np.finfo(float).eps)

# Elements per block: a few temporaries of this size stay in the processor's cache.
BLOCK = 2**15


def blocks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` items that cover `length`."""
    size = max(size, 1)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def every_column(shape: tuple[int, ...]) -> Array:
    """The flat index of each element of an array of this shape."""
    return np.arange(math.prod(shape)).reshape(shape)


def crowds(keys: Array, least: int = 32) -> list[tuple[Array, bool]]:
    """The positions of each key that occurs often, marked True, and then of all the others."""
    distinct, counts = np.unique(keys, return_counts=True)
    often = [(np.flatnonzero(keys == key), True) for key in distinct[counts >= least]]
    rest = np.flatnonzero(np.isin(keys, distinct[counts < least]))
    return often + [(rest, False)] * bool(rest.size)


def total(values: Array) -> Array:
    """The sum along the last axis, which is kept."""
    return np.add.reduce(values, -1, keepdims=True)


def running(values: Array) -> Array:
    """Running sums along the last axis."""
    return values.cumsum(axis=-1)


def add_products(add: Accumulate, a: Array, b: Array) -> Array:
    """`add(a * b)`. A total need not form the products."""
    return np.vecdot(a, b)[..., None] if add is total else add(a * b)


def log_sum(logs: Array, axis: int = 0) -> Array:
    """The logarithm of the sum of exp(logs), like SciPy's but several times faster."""
    high = logs.max(axis=axis, keepdims=True)
    with np.errstate(invalid="ignore"):
        # fmax clears the NaN of two equal infinities; the floor avoids slow underflow.
        gaps = np.fmax(logs - high, -100.0)
    return high.squeeze(axis) + np.log(np.exp(gaps, out=gaps).sum(axis=axis))


def leading(nodes: Array, ndim: int) -> Array:
    """`nodes` as a first axis in front of `ndim` others."""
    return nodes.reshape(-1, *[1] * ndim)
