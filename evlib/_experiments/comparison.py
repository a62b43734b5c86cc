"""The test of a mean or a ratio in one arm against the control, from their cells."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.guard import RARE_DISTANCE, Guard, lone_doubt
from .._core.ttype import Contrast, TTypeTest
from .._core.words import Caveat, Description
from .._curves.likelihood import SIGNS
from .._curves.student import critical_slope
from .._numerics.arrays import ZERO, Accumulate, Array
from .._numerics.roots import find_root
from .._procedures.counts import EACH_BATCH
from .._procedures.rate_scales import agreeing
from .._storage import stored
from .cells import POWERS


class ArmSums(NamedTuple):
    """Sums over the batches that hold both arms, each weighted by w = n₁n₀ / (n₁ + n₀).

    The axes are the powers of y and x, if there are several, and then (treated, control).
    """

    weight: Array = ZERO
    n: Array = np.zeros((2, 1, 1))
    dof: Array = np.zeros((2, 1, 1))
    means: Array = np.zeros((2, 2, 1, 1))  # of w · mean
    second: Array = np.zeros((3, 2, 1, 1))  # the covariances of that sum
    pooled: Array = np.zeros((3, 2, 1, 1))  # this arm's part of them, were the variances equal
    third: Array = np.zeros((4, 2, 1, 1))  # its third cumulants


def _moment(moments: Array, y: Array, x: Array) -> Array:
    """From the moments of one order of two columns, that of a combination with these slopes."""
    order = len(moments) - 1
    terms = (math.comb(order, j) * y ** (order - j) * x**j * m for j, m in enumerate(moments))
    return np.asarray(sum(terms))


def _over(top: Array, bottom: Array) -> Array:
    """The quotient, or 0 where there is none."""
    return top / np.where(bottom == 0, np.inf, bottom)


@stored("experiment's comparison")
@dataclass(frozen=True, kw_only=True)
class Comparison(TTypeTest):
    scale: str  # "difference" or "lift"
    is_ratio: bool = False  # whether x is a denominator; otherwise it is a covariate, or 0

    def read(self, cells: Any) -> tuple[Array, ...]:
        if np.shape(cells)[:2] != (len(POWERS), 2):
            raise TypeError("this result is part of a report; give the new rows to report.update")
        return cells[0].sum(axis=0), cells

    def start(self) -> ArmSums:
        return ArmSums()

    def advance(self, state: ArmSums, add: Accumulate, sizes: Array, cells: Array) -> ArmSums:
        n, means = cells[0], cells[1:3]
        share = _over(n, sizes)
        w = n[0] * share[1]
        # A lone unit has no spread, so its distance from the other arm stands in, once per pair.
        y, x = (means - means[:, ::-1]) * (n == 1)
        second = _over(cells[3:6], n - 1) + np.array([y * y, y * x, x * x]) / (1 + (n[::-1] == 1))
        third = _over(cells[6:] * n, (n - 1) * (n - 2))
        sizes = np.array([n, np.maximum(n - 1, 1)]) * (w > 0)
        spreads = second * share[::-1], second * share, third * share[::-1] ** 2
        terms = w, *sizes, w * means, *(w * spread for spread in spreads)
        return ArmSums(*(old + add(new) for old, new in zip(state, terms, strict=True)))

    def _linear(self, state: ArmSums) -> tuple[Array, Array, Array]:
        """Each arm's value, its slope in the arm's mean of y, and its slope in that of x."""
        y, x = _over(state.means, state.weight)
        if self.is_ratio:
            return _over(y, x), _over(1 + 0 * x, x), -_over(_over(y, x), x)
        _, xy, xx = state.pooled.sum(axis=1)
        slope = _over(xy, xx) * (xx > state.weight * (1e-12 * x[1]) ** 2)
        gap = _over(state.n[::-1], state.n.sum(axis=0)) * (x - x[::-1])  # from the mean of all x
        return y - slope * gap, np.ones_like(y), -slope * np.ones_like(y)

    def _against(self, state: ArmSums, linear: Any, null: Any) -> tuple[Contrast, Guard]:
        """Treated - control - null, or for a lift, as Fieller did, treated - (1 + null) control."""
        (treated, control), y, x = linear
        factor = (1 + null if self.scale == "lift" else 1) + 0 * control
        signs = np.array([np.ones_like(factor), -factor])
        if not self.is_ratio:  # both arms are adjusted by the one gap between their covariates
            x = x * _over(state.n[1] + factor * state.n[0], state.n.sum(axis=0))
        y, x = y * signs, x * (signs if self.is_ratio else np.array([[[1]], [[-1]]]))
        size, dof = state.weight * linear[1].all(axis=0), np.maximum(state.dof.min(axis=0), 1)
        difference = treated - factor * control - (null if self.scale == "difference" else 0)
        parts, third = _moment(state.second, y, x).clip(0), _moment(state.third, y, x)
        own = parts.sum(axis=0)
        constant = parts <= 1e-20 * own
        rare = _over(RARE_DISTANCE * size * (treated - control), state.n * constant)
        larger = np.maximum(own, _moment(state.pooled, y, x).sum(axis=0)) + (rare**2).sum(axis=0)
        skews, widen = _over(third, larger**1.5), np.sqrt(np.maximum(_over(larger, own), 1))
        least = lone_doubt(_over(third, parts**1.5 * ~constant), _over(parts, own), state.n)
        # One arm's tail cancels the other's only once both have been seen, so some doubt remains.
        guard = Guard(skews.sum(axis=0), np.abs(skews).min(axis=0) / 2, widen, least)
        return Contrast(difference, np.sqrt(_over(own * dof, size)), size, dof), guard

    def contrast(self, state: ArmSums) -> Contrast:
        return self._against(state, self._linear(state), self.null)[0]

    def guard(self, state: ArmSums, contrast: Contrast) -> Guard:
        return self._against(state, self._linear(state), self.null)[1]

    def size(self, state: ArmSums) -> Array:
        return state.n.sum(axis=0)

    def means(self, state: ArmSums) -> Array:
        values, slopes, _ = self._linear(state)
        return np.where(slopes * state.weight != 0, values, np.nan)

    def estimate(self, state: ArmSums) -> Array:
        treated, control = self.means(state)
        if self.scale == "difference":
            return treated - control
        return treated / np.where(control > 0, control, np.nan) - 1

    def interval(self, state: ArmSums, threshold: float) -> tuple[Array, Array]:
        linear, estimate = self._linear(state), self.estimate(state)
        at_null, _ = self._against(state, linear, self.null)
        size, dof = at_null.usable_size(), at_null.dof
        critical = critical_slope(size, dof, self.prior, self.alternative, threshold) * np.sqrt(dof)
        # An arm of nothing but zeros fixes the sign of a lift, and not its size.
        known = np.isfinite(critical + estimate) & ((self.scale != "lift") | (estimate != -1))
        unit = 1.0 if self.scale == "lift" else _over(at_null.spread, np.sqrt(size * dof))
        unit = np.where(known, unit, 1.0)

        def end(sign: int) -> Array:
            def excess(distance: Array) -> Array:
                contrast, guard = self._against(state, linear, self.null + sign * unit * distance)
                t = np.nan_to_num(contrast.t())
                beyond = -sign * t / guard.divisor(t, self.alternative) - critical
                return np.where(known, beyond, distance)

            if SIGNS[self.alternative] == sign:
                return np.full(known.shape, sign * np.inf)
            distance = find_root(excess, np.zeros(known.shape), 1.0, reach=1e12)
            return np.where(known, self.null + sign * unit * distance, sign * np.inf)

        ends, rejects = (end(-1), end(1)), self.log_evalue(state) >= threshold
        signs_only = agreeing(ends, self.null, at_null.difference, rejects)
        return tuple(np.where(known, ends, signs_only))

    def describe(self, state: ArmSums) -> Description:
        return self.described(
            f"Safe comparison of two {'ratios' if self.is_ratio else 'means'}",
            self.scale,
            "the effect in standard deviations",
            assumptions="independent units, randomised alike within each batch; evidence that a "
            "long tail could explain is discounted",
            stopping=EACH_BATCH,
            caveats=Caveat.ASYMPTOTIC | Caveat.WHOLE_BATCHES,
            step="batches",
        )
