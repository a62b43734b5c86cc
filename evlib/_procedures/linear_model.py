"""A least-squares fit that is kept up to date, for regression and correlation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .._core.guard import PLAIN
from .._core.sandwich import Sandwich, unmet_tail
from .._core.sequential import NotAvailable, SequentialTest
from .._numerics.arrays import BLOCK, ZERO, Accumulate, Array, blocks, total
from .._numerics.givens import TINY, Columns, LeastSquares, Triangle, in_columns
from .._numerics.quartics import DIRECT, Quartics

MOST_SAVED = 5e6  # as `Quartics.cost`: 64 columns, or thousands of responses with a few
Summing = Callable[[Array, Array], Array]  # as `Quartics.powers`


class Adjusted(NamedTuple):
    """The tested columns and the response, once the other columns are regressed out."""

    factor: Array  # the triangular root of the columns' products, each column over its scale
    parts: Array  # the response, along each of that root's directions
    spread: Array  # the root of the residual sum of squares
    dof: Array
    guard: Sandwich = Sandwich()


class Fit(NamedTuple):
    n: Array
    sums: LeastSquares
    quartics: Quartics
    tested: Adjusted

    def saved(self) -> "Fit":
        """The same fit with no row in it: neither held, nor as the origin."""
        sums, quartics = self.sums, self.quartics
        if quartics.y.size and quartics.cost > MOST_SAVED:
            raise NotAvailable(
                "this result cannot be saved: with so many columns or responses, the safeguard "
                "for unequal variances needs all the rows; keep the data and run the test again, "
                "or pass equal_var=True if the variances are equal"
            )
        if quartics.y.size:
            quartics = quartics.folded(sums.basis())
        if not any(part.origin.any() for part in sums):
            return self._replace(quartics=quartics)
        # The first column is then all ones, so its products are the columns' totals.
        moved, shifts = [], []
        for part, first in zip(sums, (1, 0), strict=True):
            origin = part.origin + part.products[0] / np.maximum(self.n, 1) * part.unit
            origin[:first] = 0
            shifts.append((origin - part.origin) / part.unit)
            products = part.products + 0 * origin
            products[0] -= self.n * shifts[-1]
            moved.append(part._replace(origin=origin, products=products))
        basis = quartics.basis - quartics.basis[:, :1] * np.concatenate(shifts)
        return Fit(self.n, LeastSquares(*moved), quartics._replace(basis=basis), self.tested)


@dataclass(frozen=True, kw_only=True)
class LinearModel(SequentialTest):
    """Its steps are the responses and, with the tested columns last, the rows of the design."""

    width: int
    scales: tuple[float, ...]  # of the tested columns
    intercept: bool
    equal_var: bool

    at_once = True

    @property
    def block(self) -> int:  # type: ignore[override]
        # Each step has a triangle of slopes, and for the guard a wide design's moments are dear.
        longest = 2**12 if self.equal_var or self.width < 16 else DIRECT
        return min(longest, 8 + 2**22 // self.width**2)

    def start(self) -> Fit:
        width, count = self.intercept + self.width, len(self.scales)
        sums = LeastSquares(Columns.empty(width, width), Columns.empty(1, width + 1))
        shapes = (0, width), (0, 1), (0,), (0, width + 1), (count, count), (count,)
        *quartics, factor, parts = (np.zeros((*shape, 1, 1)) for shape in shapes)
        return Fit(ZERO, sums, Quartics(*quartics), Adjusted(factor, parts, ZERO, ZERO))

    def advance(self, state: Fit, add: Accumulate, y: Array, x: Array) -> Fit:
        (n, sums, quartics, _), present = state, ~np.isnan(y[None])
        if (present == present[:, :1]).all():
            present = present[:, :1]
        x = np.concatenate([np.ones_like(x[:1]), x]) if self.intercept else x
        rows = x, y = [a if present.all() else np.where(present, a, 0.0) for a in (x, y[None])]
        if self.intercept and not n.all():  # count from the first row, lest an offset cost digits
            origins = [
                np.where(n > 0, c.origin, a[..., :1]) for c, a in zip(sums, rows, strict=True)
            ]
            origins[0][0] = 0
            sums = LeastSquares(*[c._replace(origin=o) for c, o in zip(sums, origins, strict=True)])
        size = max(8 * BLOCK // (x[..., 0].size + y.shape[1]), 4 * len(x))
        for part in blocks(y.shape[-1], size if add is total else y.shape[-1]):
            sums, triangle = sums.rotate_in(add, x[..., part], y[..., part], present[..., part])
        n = n + add(1.0 * present[0])
        tested = self._tested(n, sums, triangle)
        if not self.equal_var:
            if quartics.x.size + quartics.y.size > quartics.cost:
                quartics = quartics.folded(state.sums.basis())
            shrinks = [old.unit / new.unit for old, new in zip(state.sums, sums, strict=True)]
            x, y = sums.design.rows(x, present), sums.response.rows(y, present)
            quartics = quartics.plus(x, y, *shrinks)
            powers = partial(quartics.along, triangle.basis, state.n.min())
            tested = tested._replace(guard=self.sandwich(n, tested, triangle, powers))
        return Fit(
            n, LeastSquares(*[c._replace(noise=c.noise[..., -1:]) for c in sums]), quartics, tested
        )

    def _tested(self, n: Array, sums: LeastSquares, triangle: Triangle) -> Adjusted:
        count, unit = len(self.scales), sums.response.unit[0]
        roots, dof = np.sqrt(triangle.squares[-count:]), n - (triangle.squares > 0).sum(axis=0)
        factor = np.zeros((count, *roots.shape))
        for j, slopes in enumerate(triangle.slopes[-count:]):
            factor[j, j], factor[j, j + 1 :] = roots[j], roots[j] * slopes
        factor *= sums.design.unit[-count:] / np.reshape(self.scales, (-1, 1, 1))
        parts = roots * triangle.response[-count:]
        spread = np.sqrt(triangle.residual) * ((triangle.residual > triangle.noise) & (dof > 0))
        return Adjusted(factor, parts * (parts**2 > triangle.noise) * unit, spread * unit, dof)

    def directions(self, tested: Adjusted, triangle: Triangle) -> tuple[Array, Array]:
        """The estimate's weights and the residuals, each of length 1, as sums of the columns."""
        count, weights = len(self.scales), np.zeros_like(triangle.response)
        weights[-count:] = triangle.response[-count:] if count > 1 else 1
        weights *= _inverse_root((weights**2 * triangle.squares).sum(axis=0))
        last = np.ones_like(weights[:1])
        a = np.concatenate([in_columns(weights, triangle.slopes), 0 * last])
        e = np.concatenate([-triangle.coefficients, last])
        return a, e * (_inverse_root(triangle.residual) * (tested.spread > 0))

    def sandwich(self, n: Array, tested: Adjusted, triangle: Triangle, powers: Summing) -> Sandwich:
        aaee, aaaa, eeee, _, aeee, aaa, eee = powers(*self.directions(tested, triangle))
        # Σa³e³ would take sixth moments, so a³ gives way to its straight-line fit in a.
        aaa, eee = self.intercept * aaa, self.intercept * eee
        cubes = aaaa * aeee + aaa * eee / np.maximum(n, 1)
        # In normal data that is only noise, so it counts as far as their kurtosis stands out.
        cubes *= np.clip((n * eeee - 3) * np.sqrt(n / 24) / PLAIN, 0, 1)
        return Sandwich.of(aaee, cubes, aaaa, n, tested.dof, unmet_tail(aaa, eee, n))

    def size(self, state: Fit) -> Array:
        return state.n


def _inverse_root(squares: Array) -> Array:
    return (squares > 0) / np.sqrt(np.maximum(squares, TINY))
