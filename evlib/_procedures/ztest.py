"""The z-test."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.effect import ForPooling
from .._core.guard import GuardedTest
from .._core.moments import Moments, count_present
from .._core.result import Result, run
from .._core.sequential import UNKNOWN
from .._core.words import Description
from .._curves.gaussian import GaussianLikelihood, gaussian_margin
from .._curves.intervals import location_interval
from .._curves.likelihood import SIGNS, choose_prior
from .._curves.student import STEEPEST
from .._inputs import as_null, as_number
from .._numerics.arrays import ZERO, Accumulate, Array
from .._storage import stored
from ..priors import Prior


class Sums(NamedTuple):
    n: Array = ZERO
    origin: Array = ZERO  # the null value that the test began with
    total: Array = ZERO  # of x - origin
    values: Moments = Moments()  # for the safeguard alone
    guarded: Array = ZERO


@stored("ztest")
@dataclass(frozen=True, kw_only=True)
class ZTest(GuardedTest):
    sigma: float

    def read(self, x: Any) -> tuple[Array, ...]:
        return self.columns(x=x)

    def start(self) -> Sums:
        return Sums(origin=ZERO + self.null)

    def advance(self, state: Sums, add: Accumulate, x: Array) -> Sums:
        if self.assume_normal:
            n, deviations = count_present(state.n, add, x - state.origin)
            return Sums(n, state.origin, state.total + add(deviations))
        n, origin, offset, *_ = values = state.values.advance(add, x, skewed=True)
        return Sums(n, state.origin, n * ((origin - state.origin) + offset), values, state.guarded)

    def shapes(self, state: Sums) -> list[tuple[Array, Array]]:
        return [(state.values.skew * (state.values.real_spread() > 0), state.n)]

    def _widening(self, state: Sums) -> Array:
        """With a known sigma the danger is a large value, which also raises the sample's spread."""
        with np.errstate(all="ignore"):
            ratio = state.values.spread / (self.sigma * np.sqrt(state.n - 1))
        return np.where(state.guarded, np.where(state.n > 1, np.maximum(ratio, 1), np.inf), 1.0)

    def _scaled_sum(self, state: Sums) -> Array:
        total, margin = state.total, self.null - state.origin
        total = total - state.n * margin if np.count_nonzero(margin) else total
        limit = STEEPEST * self.sigma
        return total.clip(-limit, limit) * (1 / self.sigma)

    def curve(self, state: Sums) -> GaussianLikelihood:
        score = self._scaled_sum(state)
        if np.count_nonzero(state.guarded):
            score = np.where(
                SIGNS[self.alternative] * score < 0, score, score / self._widening(state)
            )
        return GaussianLikelihood(score, state.n)

    def for_pooling(self, state: Sums) -> ForPooling:
        study = super().for_pooling(state)
        return study._replace(skew=-study.skew)  # unlike t, z errs towards the tail

    def size(self, state: Sums) -> Array:
        return state.n

    def estimate(self, state: Sums) -> Array:
        with np.errstate(invalid="ignore"):
            return state.origin + state.total / state.n

    def statistic(self, state: Sums) -> tuple[Array, Array]:
        return self._scaled_sum(state) / np.sqrt(np.maximum(state.n, 1)), UNKNOWN

    def score(self, state: Sums) -> Array:
        return self.curve(state).score / np.sqrt(np.maximum(state.n, 1))

    def interval(self, state: Sums, threshold: float) -> tuple[Array, Array]:
        margin = gaussian_margin(state.n, self.prior, self.alternative, threshold) * self.sigma
        if state.guarded.any():
            margin = margin * self._widening(state)
        return location_interval(self.estimate(state), margin, self.alternative)

    def describe(self, state: Sums) -> Description:
        words = self.described(
            "Safe z-test",
            "mean",
            "the effect in standard deviations",
            assumptions=f"independent normal observations with standard deviation {self.sigma:g}",
        )
        return self.explained(state, words)


def ztest(
    x: ArrayLike,
    popmean: float | None = None,
    *,
    sigma: float,
    null: float | None = None,
    alternative: str = "two-sided",
    prior: Prior | None = None,
    effect_size: float | None = None,
    assume_normal: bool | None = None,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether data with a known standard deviation have mean `popmean`.

    The e-value is the Bayes factor of Example 3 in the paper, or with a `Point` prior the GROW
    likelihood ratio of Example 4 (Chapters 4 and 5). For normal data it is valid under any
    stopping rule. On skewed data the safeguard uses the sample's standard deviation wherever
    that exceeds `sigma`.

    Parameters
    ----------
    x : array_like
        Independent observations, in order of arrival.
    popmean, null : float, optional
        The mean under the null hypothesis, by either name. The default is 0.
    sigma : float
        The standard deviation, known beforehand. If you would estimate it, use `ttest_1samp`.
    alternative : {"two-sided", "greater", "less"}
        Where the mean lies under the alternative, relative to `popmean`.
    prior : Prior, optional
        A prior on (mean - popmean) / sigma, chosen before seeing the data. The default is
        ``Normal(1)``.
    effect_size : float, optional
        The effect to plan for, in standard deviations. It is short for
        ``prior=Mixture([Point(effect_size), Normal(effect_size)])``.
    assume_normal : bool, optional
        Left out, this is the exact test unless the data in hand are plainly skewed. Then a
        safeguard applies along the whole path, and the guarantee is ``"approximate"``. It only
        lowers the e-value. `True` always gives the exact test, and `False` always the safeguard:
        use that to monitor data that may be skewed from before their 50th row (Chapter 7).
    axis : int
        The axis along which the observations run. There is one test for each slice.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error or is left out. Omitted values are not steps of the
        path, and a slice that runs out of values keeps its last e-value.

    Returns
    -------
    Result
        Its estimate and interval are for the mean.

    Examples
    --------
    >>> import evlib as ev
    >>> result = ev.ztest([10.9, 11.4, 9.8, 12.1, 11.3, 10.7], popmean=10, sigma=1)
    >>> round(result.evalue, 2)
    5.89
    """
    test = ZTest(
        null=as_null(null, popmean, "popmean", 0),
        sigma=as_number(sigma, "sigma", 1e-290),
        prior=choose_prior(prior, effect_size),
        alternative=alternative,
        assume_normal=assume_normal,
        axis=axis,
        nan_policy=nan_policy,
    )
    return run(test, x)
