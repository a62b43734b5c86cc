"""The test of a quantile."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.moments import count_present
from .._core.piles import Steps
from .._core.result import Result, run
from .._core.scan import final_state
from .._core.sequential import UNKNOWN, ParameterTest
from .._core.words import Description
from .._inputs import as_null, as_number
from .._numerics.arrays import ZERO, Accumulate, Array, blocks, leading, log_sum
from .._numerics.ranks import smallest_so_far

# Halving the effect from bet to bet loses little, and the weights' heavy tail suits any size.
LOG_ODDS_RATIOS = 2.0 ** np.arange(-10, 3)
LOG_WEIGHTS = -np.log(4 + (np.log2(LOG_ODDS_RATIOS) + 1) ** 2)
LOG_WEIGHTS -= log_sum(LOG_WEIGHTS)


class Exceedances(NamedTuple):
    n: Array = ZERO
    beyond: Array = ZERO[None, None]  # the counts above, and below, each of the test's `points`
    ordered: Array = UNKNOWN[None]  # the sorted data, only for an estimate or an interval


@dataclass(frozen=True, kw_only=True)
class Quantile(ParameterTest):
    """Side 0 bets on many values above the null, and side 1 on many below it."""

    p: float
    points: tuple[float, ...]  # the null values for which the state keeps count

    needs_rows = True
    block = 2**11

    @property
    def _sides(self) -> tuple[int, ...]:
        return {"greater": (0,), "less": (1,), "two-sided": (0, 1)}[self.alternative]

    def read(self, x: Any) -> tuple[Array, ...]:
        return self.columns(x=x)

    def _tied(self, x: Array) -> Array:
        """Values that only rounding parts from a null are ties, or all would fall on one side."""
        for point in self.points:
            with np.errstate(over="ignore"):
                rounding = np.where(x == np.float32(point), 1e-7, 1e-13)
            x = np.where(np.abs(x - point) <= rounding * abs(point), point, x)
        return x

    def start(self) -> Exceedances:
        return Exceedances(beyond=np.zeros((2, len(self.points), 1, 1)))

    def advance(self, state: Exceedances, add: Accumulate, x: Array) -> Exceedances:
        points, x = leading(np.array(self.points), 2), self._tied(x)
        beyond = state.beyond + add(np.array([x > points, x < points]))
        return Exceedances(count_present(state.n, add, x)[0], beyond)

    def with_rows(self, state: Exceedances, steps: Steps, nulls: tuple[float, ...] = ()) -> Any:
        test = replace(self, points=(self.null, *nulls)) if nulls else self
        if not steps.length:
            return test, test.start()
        (x,) = steps.joined()
        state = final_state(test, test.start(), (x,)) if nulls else state
        return test, state._replace(ordered=np.sort(test._tied(x)).T[..., None])

    def _log_bets(self, side: int, count: Any, n: Array) -> Array:
        """Each bet's share of the e-value, when `count` of n values lie beyond the null."""
        effects, chance = leading(LOG_ODDS_RATIOS, n.ndim), self.p if side else 1 - self.p
        shares = leading(LOG_WEIGHTS, n.ndim) - math.log(len(self._sides))
        return (shares - n * np.log1p(chance * np.expm1(effects))) + count * effects

    def log_evalue(self, state: Exceedances) -> Array:
        counts = state.beyond[:, self.points.index(self.null)]
        logs = [log_sum(self._log_bets(side, counts[side], state.n)) for side in self._sides]
        return np.max(logs, axis=0) * (state.n > 0)

    def size(self, state: Exceedances) -> Array:
        return state.n

    def _places(self, n: Array, threshold: float) -> Array:
        """Where the interval's ends stand among n sorted values; outside them if infinite."""
        needed = np.array([n + 1, n + 1]).reshape(2, -1)
        for side, part in product(self._sides, blocks(n.size, self.block)):
            needed[side, part] = self._fewest(side, n.ravel()[part], threshold)
        above, below = needed.reshape(2, *n.shape)
        return np.array([n - above, below - 1]).astype(np.intp)

    def _fewest(self, side: int, n: Array, threshold: float) -> Array:
        """The fewest values beyond a null that reject it.

        The log e-value is convex in that count, so Newton's method falls to it from the count at
        which one bet would do alone.
        """
        start, slopes = self._log_bets(side, 0, n) - threshold, LOG_ODDS_RATIOS[:, None]
        count, step = (-start / slopes).min(axis=0), np.ones(1)
        while step.max() > 1e-3:  # the next would be about its square
            shares = np.exp(np.maximum(start + count * slopes, -100))
            wealth = shares.sum(axis=0)
            count -= (step := np.log(wealth) * wealth / (LOG_ODDS_RATIOS @ shares))
        return np.ceil(count)

    def _at(self, state: Exceedances, places: Array) -> Array:
        index = np.clip(places, 0, len(state.ordered) - 1).astype(np.intp)
        found = np.take_along_axis(state.ordered, index[None], 0)[0]
        return np.select([places < 0, places >= state.n], [-np.inf, np.inf], found)

    def estimate(self, state: Exceedances) -> Array:
        place = self.p * (state.n - 1)
        below, above = (self._at(state, np.maximum(f(place), 0)) for f in (np.floor, np.ceil))
        with np.errstate(invalid="ignore"):
            return below + (place % 1) * (above - below)

    def interval(self, state: Exceedances, threshold: float) -> tuple[Array, Array]:
        low, high = self._places(state.n, threshold)
        return self._at(state, low), self._at(state, high)

    def sequence(self, state: Exceedances, steps: Steps, slices: int, threshold: float) -> Array:
        ends = np.empty((2, slices, steps.length))
        places = self._places(np.arange(steps.length + 1.0), threshold)
        for index, row in enumerate(self._tied(steps.joined()[0]) if steps.length else ()):
            present = ~np.isnan(row)
            n = present.cumsum()
            ends[:, index] = smallest_so_far(row[present], np.array([n, n]), places[:, n])
        return ends

    def describe(self, state: Exceedances) -> Description:
        return self.description(
            "Safe test of a quantile",
            "median" if self.p == 0.5 else f"{self.p:.6g} quantile",
            assumptions="independent observations with one such quantile; ties do no harm",
        )


def quantile_test(
    x: ArrayLike,
    q: float | None = None,
    p: float = 0.5,
    *,
    null: float | None = None,
    alternative: str = "two-sided",
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether `q` is the quantile of order `p`, such as the median, of any distribution.

    Under the null a value falls below `q` with chance at most `p`, and above it with chance at
    most 1 - p. Each side is a one-sided `binomtest`, which spreads its bet over the log odds
    ratios 4, 2, 1, 1/2, ..., 1/1024. The two-sided e-value is half of the larger (Chapter 17). It
    is proved valid under any stopping rule, with or without ties.

    Parameters
    ----------
    x : array_like
        Independent observations, in order of arrival.
    q, null : float, optional
        The quantile under the null hypothesis, by either name. The default is 0.
    p : float
        Its order: 0.5 for the median, or 0.95 for the 95th percentile.
    alternative, axis, nan_policy
        As in `ztest`. ``"greater"`` means that the true quantile is above `q`.

    Returns
    -------
    Result
        Its estimate and interval are for the quantile, and the interval includes its ends. They
        need all the observations, so this result cannot be saved as JSON.

    Examples
    --------
    >>> import evlib as ev
    >>> waits = [12, 7, 31, 9, 15, 8, 22, 11, 6, 48, 10, 14, 9, 17, 13, 8]
    >>> result = ev.quantile_test(waits, q=5)
    >>> round(result.evalue), result.estimate, tuple(result.confidence_interval())
    (2045, 11.5, (7.0, 31.0))
    """
    q = as_null(null, q, "q", 0)
    test = Quantile(
        null=q,
        points=(q,),
        p=as_number(p, "p", 1e-9, 1 - 1e-9),
        alternative=alternative,
        axis=axis,
        nan_policy=nan_policy,
    )
    return run(test, x)
