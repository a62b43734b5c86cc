"""Pearson's correlation. Effects are on Fisher's scale, the inverse hyperbolic tangent."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._core.effect import prior_words
from .._core.inversion import InvertedTest, Nulls
from .._core.result import Result, run
from .._core.sandwich import Sandwich, unmet_tail, with_sandwich
from .._core.ttype import Contrast
from .._core.words import Caveat, Description
from .._curves.likelihood import Likelihood, choose_prior, log_evalue
from .._inputs import as_flag
from .._numerics.arrays import Array, every_column
from .._numerics.givens import Triangle
from .._storage import stored
from ..priors import Prior
from .linear_model import Adjusted, Fit, LinearModel, Summing

NEARLY_1 = 1 - 1e-12  # any nearer, SciPy's hypergeometric function overflows
REACH = 19.0  # beyond this, a correlation rounds to 1


@dataclass(frozen=True)
class CorrelationLikelihood(Likelihood):
    """Hotelling's density of r = tanh(z), over that with no correlation; flat if `dof` is 0."""

    z: Array
    dof: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.z)

    def log_ratio(self, effect: Any) -> Array:
        def log_density(effect: Any) -> Array:
            gap, own = (np.logaddexp(v, -v) for v in (effect - self.z, effect))  # log 2 cosh
            x = (1 + np.tanh(effect) * np.tanh(self.z)) / 2
            series = scipy.special.hyp2f1(0.5, 0.5, self.dof + 1.5, np.minimum(x, NEARLY_1))
            return np.log(series) - (self.dof + 0.5) * gap - 0.5 * own

        return (self.dof > 0) * (log_density(effect) - log_density(0.0))


@stored("pearsonr")
@dataclass(frozen=True, kw_only=True)
class Correlation(LinearModel, InvertedTest):
    prior: Prior

    null_range = (-1, 1)

    @property
    def shift(self) -> float:
        return math.atanh(self.null)

    def parameter(self, place: Array) -> Array:
        return np.tanh(place)

    def read(self, x: Any, y: Any) -> tuple[Array, ...]:
        x, y = self.columns(x=x, y=y)
        return y, x[None]

    def sandwich(self, n: Array, tested: Adjusted, triangle: Triangle, powers: Summing) -> Sandwich:
        """Two guards along a first axis: for no correlation, and for the estimated one."""
        x, e = self.directions(tested, triangle)
        angle = np.arctan2(tested.parts[0], tested.spread)  # whose sine is r
        y, a, b = (x * np.sin(t) + e * np.cos(t) for t in (angle, (np.pi + angle) / 2, angle / 2))
        # z varies like the sum of a·b, where a and b are x and y turned equally to a right angle.
        aabb, aaaa, bbbb, aaab, abbb, aaa, bbb = np.stack([powers(x, y), powers(a, b)], axis=1)
        leverage = np.sqrt(np.abs(aaaa[0] * bbbb[0]))
        cubes = leverage * (aaab + abbb) / 2 + aaa * bbb / np.maximum(n, 1)
        least = np.maximum(unmet_tail(aaa, bbb, n), unmet_tail(bbb, aaa, n))
        return Sandwich.of(aabb, cubes, leverage, n, tested.dof, least)

    def nulls(self, state: Fit) -> Nulls:
        ((root,),), (part,), spread, dof, guard = state.tested
        usable = (root > 0) & (spread > 0)
        z = np.arcsinh(part * usable / np.where(usable, spread, 1))
        arrays = np.array(np.broadcast_arrays(z, dof * usable, *guard, z + np.zeros((2, 1, 1))))

        def one_sided(null: Any, columns: Array, alternative: str) -> Array:
            (z, _), (dof, _), *guard, _ = arrays.reshape(len(arrays), 2, -1)[..., columns]
            if not self.equal_var:
                slope = np.sinh(z - null)  # against no correlation, this is t / sqrt(dof)
                at_0, at_z = Sandwich(*guard).divisor(slope * np.sqrt(dof), alternative)
                # Heavy tails blur the size of a correlation far more than its sign.
                towards_0 = np.clip(1 - null * z / (z**2 + 1e-300), 0, 1)
                slope *= 1 / at_z + towards_0 * np.maximum(1 / at_0 - 1 / at_z, 0)
                z = null + np.arcsinh(slope)
            return log_evalue(CorrelationLikelihood(z, dof).shifted(null), self.prior, alternative)

        return Nulls(one_sided, z.shape, REACH)

    def log_evalue(self, state: Fit) -> Array:
        one_sided, shape, _ = self.nulls(state)
        sides = ("greater", "less") if self.alternative == "two-sided" else (self.alternative,)
        logs = [one_sided(self.shift, every_column(shape).ravel(), side) for side in sides]
        return (np.logaddexp.reduce(logs) - math.log(len(sides))).reshape(shape)

    def estimate(self, state: Fit) -> Array:
        ((root,),), (part,), spread, *_ = state.tested
        with np.errstate(invalid="ignore"):
            return np.where(root > 0, part / np.hypot(part, spread), np.nan)

    def statistic(self, state: Fit) -> tuple[Array, Array]:
        ((root,),), (part,), spread, dof, _ = state.tested
        return Contrast(part, spread, 1.0 * (root > 0), dof).t(), dof

    def describe(self, state: Fit) -> Description:
        lined_up = state.n.min() > 2 and not (state.tested.factor * (state.tested.spread > 0)).any()
        words = self.description(
            "Safe test of a correlation",
            "correlation",
            prior=prior_words(self.prior, "the inverse hyperbolic tangent of the correlation"),
            assumptions="independent pairs from a bivariate normal distribution",
            caveats=Caveat.SCALE_FREE,
            sample="pairs"
            + (" (no evidence while they lie exactly on a line)" if lined_up else ""),
        )
        return words if self.equal_var else with_sandwich(words, "assume_normal=True")


def pearsonr(
    x: ArrayLike,
    y: ArrayLike,
    *,
    null: float = 0,
    assume_normal: bool = False,
    alternative: str = "two-sided",
    prior: Prior | None = None,
    effect_size: float | None = None,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether two variables are uncorrelated.

    The exact test is the likelihood ratio of the sample correlation, averaged over the prior. For
    bivariate normal data it is proved to have the guarantee of `ttest_1samp`, at any `null`. By
    default it has the safeguard, and the limits, of `linear_regression`, in a form that treats `x`
    and `y` alike: that only lowers the e-value, and its error rate on other data is simulated.
    With extremely long tails, intervals for a strong correlation can be too narrow.

    The e-value is 1 while the pairs lie exactly on a line, as they do while either variable is
    constant. The first few rows of rounded data often do so by chance.

    Parameters
    ----------
    x, y : array_like
        The pairs, in order of arrival.
    null : float
        The correlation under the null hypothesis, strictly between -1 and 1.
    assume_normal : bool
        Use the exact test. It needs less data, and can be badly wrong if the data are skewed, or
        if the spread of one variable depends on the other.
    alternative, prior, effect_size, axis, nan_policy
        As in `ztest`. The effect is atanh(correlation) - atanh(null), which for small correlations
        is close to their difference.

    Returns
    -------
    Result
        Its estimate and interval are for the correlation. Its `statistic` is t, against no
        correlation.

    Examples
    --------
    >>> import evlib as ev
    >>> hours = [1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 9, 9]
    >>> marks = [52, 48, 57, 60, 55, 66, 61, 70, 64, 75, 71, 80]
    >>> result = ev.pearsonr(hours, marks)
    >>> round(result.estimate, 2), round(result.evalue, 1)
    (0.91, 47.6)
    """
    test = Correlation(
        null=null,
        width=1,
        scales=(1.0,),
        intercept=True,
        equal_var=as_flag(assume_normal, "assume_normal"),
        prior=choose_prior(prior, effect_size),
        alternative=alternative,
        axis=axis,
        nan_policy=nan_policy,
    )
    return run(test, x, y)
