"""Least squares after every row, by Givens rotations without square roots (Gentleman's method).

Each column in turn is regressed out of the later ones, which leaves their remainders. That takes
only running sums, so the loop is over the columns, and the normal equations are never formed. The
design and the response are kept apart, so that many responses can share one design.
"""

from typing import NamedTuple

import numpy as np

from .arrays import EPSILON, Accumulate, Array, total

TINY = 1e-300
ARITHMETIC = 2e-13  # the relative error that the rotations may add
SURELY_REAL = 1e-16  # a squared remainder, in columns scaled to 1, that is never put down to noise


class Columns(NamedTuple):
    """The sums that are kept for the design, or for the response."""

    origin: Array
    unit: Array  # a power of 2 above each column's magnitude, in which the rest is measured
    noise: Array  # the sum of squared rounding errors
    products: Array  # [j, k]: remainder j times column k. The response's last is its residual.

    @classmethod
    def empty(cls, columns: int, remainders: int) -> "Columns":
        zeros = np.zeros((columns, 1, 1))
        return cls(zeros, zeros + TINY, zeros, np.zeros((remainders, columns, 1, 1)))

    def rows(self, raw: Array, present: Array) -> Array:
        return (raw - self.origin) * (present / self.unit)

    def ready_for(self, add: Accumulate, raw: Array, present: Array) -> tuple["Columns", Array]:
        """The sums in a unit that fits these rows too, with their noise; and the rows in it."""
        largest = np.maximum(self.unit, np.abs(raw).max(axis=-1, keepdims=True))
        new = self._replace(unit=np.exp2(np.ceil(np.log2(largest))))
        rows = new.rows(raw, present)
        errors = (raw * (2 * EPSILON * present / new.unit)) ** 2 + (ARITHMETIC * rows) ** 2
        return new._replace(noise=self.noise * (self.unit / new.unit) ** 2 + add(errors)), rows


class Triangle(NamedTuple):
    """The fit after each step."""

    squares: Array  # [j]: the sum of squares of remainder j, which is 0 if it is only rounding
    slopes: list[Array]  # [j][k]: of the design's column j + 1 + k on remainder j
    response: Array  # [j]: the slope of the response on remainder j
    coefficients: Array  # [j]: and on column j
    residual: Array  # its sum of squares
    noise: Array  # the sum of squares that rounding alone could leave there

    def basis(self, step: int) -> Array:
        """As `LeastSquares.basis`, at one step."""
        width, slices = self.response.shape[:2]
        square = np.tile(np.eye(width + 1), (slices, 1, 1))
        square[:, :-1, -1] = self.response[..., step].T
        for j, slopes in enumerate(self.slopes):
            square[:, j, j + 1 : -1] = slopes[..., step].T
        return square


def in_columns(weights: Array, slopes: list[Array]) -> Array:
    """A weighted sum of the remainders, as a weighted sum of the design's columns."""
    weights = weights.copy()
    for j in reversed(range(len(weights) - 1)):
        weights[j] -= (slopes[j] * weights[j + 1 :]).sum(axis=0)
    return weights


class LeastSquares(NamedTuple):
    """All that least squares needs of the rows so far."""

    design: Columns
    response: Columns

    def rotate_in(
        self, add: Accumulate, x: Array, y: Array, present: Array
    ) -> tuple["LeastSquares", Triangle]:
        """Add the rows of `x`, of shape (columns, slices or 1, steps), and `y`, of one column."""
        design, x = self.design.ready_for(add, x, present)
        response, y = self.response.ready_for(add, y, present)
        shrink, y_shrink = self.design.unit / design.unit, self.response.unit / response.unit
        before = design.products * shrink * shrink[:, None]
        y_before = response.products[:-1] * y_shrink * shrink[:, None]
        residual = response.products[-1] * y_shrink**2
        if add is total and x.shape[-1] > len(x):
            x, y, left_out = _condensed(x, y)
            residual = residual + left_out
        weight, noise = np.ones(x.shape[1:]), design.noise + 0 * x
        products, wanted = np.zeros((len(x), *x.shape[:2], 1)), -1 if add is total else 1
        crossed, squares, slopes, on_y = (list[Array]() for _ in range(4))
        for j in range(len(x)):
            column = x[0]
            if not before[j, j].all():
                # A column that is a combination of the earlier ones must not fit its own rounding.
                # Smooth columns start nearly collinear, which inflates `noise` to the data's size.
                real = (before[j, j] > 0) | (weight * column**2 > np.minimum(noise[j], SURELY_REAL))
                column = column * np.logical_or.accumulate(real, axis=-1)
            sums = _running_from(before[j, j:], (weight * column) * x)
            y_sums = _running_from(y_before[j], (weight * column) * y)
            inverse = 1 / np.maximum(sums[0], TINY)
            slope, y_slope = sums[1:] * inverse, y_sums[0] * inverse
            x, y = x[1:] - column * slope[..., :-1], y - column * y_slope[:, :-1]
            # A row that brings a new direction is fitted exactly, and passes on no weight.
            weight = weight * np.where(sums[0, :, 1:] > 0, sums[0, :, :-1] * inverse[:, 1:], 1.0)
            noise[j + 1 :] += slope[..., 1:] ** 2 * noise[j]
            products[j, j:] = sums[..., -1:]
            crossed.append(y_sums[..., -1:].copy())
            for kept, values in ((squares, sums[0]), (slopes, slope), (on_y, y_slope)):
                kept.append(values[..., wanted:].copy())
        residual = residual + add(weight * y**2)
        fitted = in_columns(np.array(on_y), slopes)
        floor = response.noise[0] + (fitted**2 * design.noise).sum(axis=0)
        response = response._replace(products=np.array([*crossed, residual[..., -1:]]))
        triangle = Triangle(np.array(squares), slopes, np.array(on_y), fitted, residual[0], floor)
        return LeastSquares(design._replace(products=products), response), triangle

    def basis(self) -> Array:
        """For each slice, the matrix that turns a row's remainders into the row."""
        (design, response), width = self, len(self.design.unit)
        square = np.zeros((response.products.shape[2], width + 1, width + 1))
        square[:, :-1, :-1] = design.products[..., 0].transpose(2, 0, 1)
        square[:, :, -1] = response.products[:, 0, :, 0].T
        square /= np.maximum(square.diagonal(axis1=1, axis2=2), TINY)[..., None]
        return np.triu(square, 1) + np.eye(width + 1)


def _condensed(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """A few rows with the same final fit, and the sum of squares of `y` that they leave out."""
    q, r = np.linalg.qr(x.transpose(1, 2, 0))
    inside = y[0, :, None] @ q
    left = total((y[0, :, None] - inside @ q.swapaxes(1, 2)) ** 2)
    return r.transpose(2, 0, 1), inside[None, :, 0], left[:, 0]


def _running_from(start: Array, terms: Array) -> Array:
    """`start`, and then the running sums."""
    sums = np.empty((*terms.shape[:-1], terms.shape[-1] + 1))
    sums[..., :1], sums[..., 1:] = start, terms
    return sums.cumsum(axis=-1, out=sums)
