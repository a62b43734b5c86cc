"""Running counts, means, spreads and skews that survive large offsets and extreme units."""

from typing import NamedTuple

import numpy as np

from .._numerics.arrays import BLOCK, EPSILON, ZERO, Accumulate, Array, add_products, total

_STEPS = np.arange(1.0, BLOCK + 1)


def count_present(before: Array, add: Accumulate, terms: Array) -> tuple[Array, Array]:
    """The counts along a chunk, and its terms with 0 for the NaN that stand for no observation."""
    missing = np.isnan(terms)
    if np.count_nonzero(missing):
        return before + add(~missing), np.where(missing, 0.0, terms)
    steps = terms.shape[-1]
    return before + (steps if add is total else _STEPS[:steps]), terms


class Moments(NamedTuple):
    """A sample's size, its mean as origin + offset, and its root sum of squared deviations."""

    n: Array = ZERO
    origin: Array = ZERO  # near the mean
    offset: Array = ZERO
    spread: Array = ZERO
    skew: Array = ZERO  # of the mean: the sum of cubed deviations, over the spread cubed

    def advance(self, add: Accumulate, x: Array, skewed: bool = False) -> "Moments":
        origin = self.origin
        if np.count_nonzero(self.n) < self.n.size:
            first = np.take_along_axis(x, np.isnan(x).argmin(axis=-1, keepdims=True), -1)
            origin = np.where((self.n > 0) | np.isnan(first), origin, first)
        # Centring on the mean so far bounds the cancellation below by the length of a block.
        n, deviations = count_present(self.n, add, (x - origin) - self.offset)
        unit = np.abs(deviations).max(axis=-1, keepdims=True) + self.spread + 1e-300
        deviations *= 1 / unit
        sums = add(deviations)
        shift = sums / np.maximum(n, 1)
        before = self.spread / unit
        uncentred = before**2 + add_products(add, deviations, deviations)
        squares = np.maximum(uncentred - sums * shift, 0)
        root, offset, skew = np.sqrt(squares), self.offset + unit * shift, ZERO
        if skewed:
            cubes = self.skew * before**3 + add_products(add, deviations**2, deviations)
            skew = (cubes - shift * (uncentred + 2 * squares)) / (squares * root + 1e-300)
        if add is total:  # a saved state must not keep the first value
            mean = origin + offset
            origin, offset = mean, (origin - mean) + offset
        return Moments(n, origin, offset, unit * root, skew)

    def real_spread(self, magnitude: Array | None = None) -> Array:
        """The spread, or 0 if rounding numbers of this magnitude could have caused it."""
        noise = 2 * EPSILON * (np.abs(self.origin) if magnitude is None else magnitude)
        return self.spread * (self.spread > noise * np.sqrt(self.n))
