"""The two-sample t-tests: Welch's and the pooled one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.effect import ForPooling
from .._core.guard import FEW, RARE_DISTANCE, Guard, GuardedTest, early_doubt, lone_doubt
from .._core.moments import Moments
from .._core.result import Result, run
from .._core.ttype import Contrast, TTypeTest
from .._core.words import Caveat, Description
from .._curves.likelihood import choose_prior
from .._inputs import check_option
from .._numerics.arrays import ZERO, Accumulate, Array
from .._storage import stored
from ..priors import Prior
from .groups import read_groups


class Groups(NamedTuple):
    x: Moments = Moments()
    y: Moments = Moments()
    guarded: Array = ZERO  # 2 where the steps before there were FEW in each group are doubted too


@stored("ttest_ind")
@dataclass(frozen=True, kw_only=True)
class TwoSample(GuardedTest, TTypeTest):
    equal_var: bool

    paired = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option(self.equal_var, "equal_var", (False, True))

    def read(self, x: Any = (), y: Any = ()) -> tuple[Array, ...]:
        return read_groups({"x": x, "y": y}, self.axis, self.nan_policy)

    def start(self) -> Groups:
        return Groups()

    def advance(self, state: Groups, add: Accumulate, x: Array, y: Array) -> Groups:
        skewed = not self.assume_normal
        return state._replace(x=state.x.advance(add, x, skewed), y=state.y.advance(add, y, skewed))

    def contrast(self, state: Groups) -> Contrast:
        x, y, _ = state
        difference = (x.origin - y.origin - self.null) + (x.offset - y.offset)
        size = x.n * y.n / np.maximum(x.n + y.n, 1)
        if self.equal_var:
            spread = np.hypot(x.real_spread(), y.real_spread())
            return Contrast(difference, spread, size, np.maximum(x.n + y.n - 2, 0))
        dof = np.maximum(np.minimum(x.n, y.n) - 1, 0)
        errors = (g.real_spread() / np.sqrt(np.maximum(g.n * (g.n - 1), 1)) for g in (x, y))
        # With a group of one the spread is 0 but the degrees of freedom are not, so e = 1.
        return Contrast(
            difference, np.hypot(*errors) * np.sqrt(dof * size), size, np.maximum(dof, 1)
        )

    def shapes(self, state: Groups) -> list[tuple[Array, Array]]:
        return [(g.skew * (g.real_spread() > 0), g.n) for g in state[:2]]

    def suspect(self, state: Groups) -> Array:
        return super().suspect(state) | _tied(state)

    def reason(self, state: Groups) -> str:
        return "One group's values are all equal" if _tied(state) else super().reason(state)

    def judged(self, state: Groups, final: Groups) -> Groups:
        state = super().judged(state, final)
        if self.assume_normal is not None:
            return state
        # Groups of different shapes are as treacherous early on as one sample. Doubting the
        # start of a long path allows for that, and leaves its end, and small studies, alone.
        return state._replace(guarded=state.guarded * (1 + (_fewest(final) >= FEW)))

    def guard(self, state: Groups, contrast: Contrast) -> Guard | None:
        x, y, guarded = state
        if not guarded.any():
            return None
        (skew_x, m), (skew_y, n) = self.shapes(state)
        with np.errstate(all="ignore"):
            a = x.spread / (x.spread + y.spread)  # the spreads, in a unit that cannot overflow
            pooled = (a**2 + (1 - a) ** 2) / (contrast.size * (m + n - 2))
            a, b = (a / m) ** 2, ((1 - a) / n) ** 2
            welch = a * (m / (m - 1)) + b * (n / (n - 1))
            variance = np.maximum(welch, pooled) + _unseen(x, y) + _unseen(y, x)
            widen = np.sqrt(variance / (pooled if self.equal_var else welch))
            skews, parts = np.array(np.broadcast_arrays(skew_x, -skew_y)), np.array([a, b])
            skew = (skews * (parts / variance) ** 1.5).sum(axis=0)
            least = lone_doubt(skews, parts / (a + b), _fewest(state))
        known = (guarded > 0) & np.isfinite(widen)  # a group of one has no spread, and leaves NaN
        widen = np.where(known, widen, np.where(guarded, np.inf, 1.0))
        early = (guarded > 1) * early_doubt(_fewest(state))
        return Guard(np.where(known, skew, 0.0), early, widen, early + np.where(known, least, 0.0))

    def for_pooling(self, state: Groups) -> ForPooling:
        if self.assume_normal:
            return super().for_pooling(state)
        contrast = self.contrast(state)
        skew, _, widen, least = self.guard(state._replace(guarded=ZERO + 1), contrast) or Guard()
        curve = contrast.curve(Guard(widen=np.where(state.guarded, widen, 1.0)))
        return ForPooling(curve, skew, self.shapes(state), state.guarded, least)

    def statistic(self, state: Groups) -> tuple[Array, Array]:
        t, dof = super().statistic(state)
        if self.equal_var:
            return t, dof
        with np.errstate(invalid="ignore", divide="ignore"):
            x, y = (g.real_spread() / np.sqrt(g.n * (g.n - 1)) for g in state[:2])
            share = (x / np.hypot(x, y)) ** 2
            return t, 1 / (share**2 / (state.x.n - 1) + (1 - share) ** 2 / (state.y.n - 1))

    def size(self, state: Groups) -> Array:
        return state.x.n + state.y.n

    def describe(self, state: Groups) -> Description:
        sizes = [f"{group.n.item():,.0f}" for group in state[:2] if group.n.size == 1]
        pooled = self.described(
            "Safe two-sample t-test (pooled)",
            "mean of x - mean of y",
            "the effect in standard deviations",
            assumptions="independent normal observations with the same variance in both groups",
            caveats=Caveat.SCALE_FREE,
            sample=f"({' and '.join(sizes)})" if len(sizes) == 2 else "",
            step="observations per group",
        )
        welch = pooled._replace(
            title="Safe two-sample t-test (Welch)",
            assumptions="independent normal observations; the variances may differ",
            caveats=Caveat.SIMULATED_STOPPING,
        )
        return self.explained(state, pooled if self.equal_var else welch)


def _unseen(group: Moments, other: Moments) -> Array:
    """The variance that a rare value would add to a constant group, per squared spread."""
    if group.spread.all():
        return ZERO
    cv = other.spread / np.sqrt(other.n) / (other.origin + other.offset - group.origin)
    # Only if the other group takes that constant and one more value is its skewness exactly this.
    yes_or_no = np.abs(other.skew * np.sqrt(other.n) - (cv - 1 / cv)) < 1e-6
    variance = (RARE_DISTANCE / group.n) ** 2 * (1 + cv**-2) / (other.n - 1)
    return np.where((group.spread > 0) | yes_or_no, 0.0, variance)


def _fewest(state: Groups) -> Array:
    return np.minimum(state.x.n, state.y.n)


def _tied(state: Groups) -> Array:
    """Whether a group has no spread, as rare outcomes leave. Small, equal groups are let off."""
    x, y = ((g.n > 1) & (g.real_spread() == 0) for g in state[:2])
    return (x | y) & ((state.x.n != state.y.n) | (_fewest(state) >= FEW))


def ttest_ind(
    x: ArrayLike,
    y: ArrayLike,
    *,
    equal_var: bool = False,
    null: float = 0,
    alternative: str = "two-sided",
    prior: Prior | None = None,
    effect_size: float | None = None,
    assume_normal: bool | None = None,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether two independent samples have equal means.

    By default Welch's statistic goes into the right-Haar Bayes factor, with min(n1, n2) - 1
    degrees of freedom (Chapter 7). For normal data with any variances, that is an e-variable at
    fixed sample sizes. Its safety under monitoring is only simulated, so its guarantee is
    ``"approximate"``. The e-value is 1 until both groups have two values and one has some spread.

    On skewed data the safeguard takes the larger of Welch's and the pooled standard error, and
    shrinks t as `ttest_1samp` does. In simulations it holds the error rate from the first row if
    the groups have one distribution under the null, as in a randomised experiment. If they differ
    in shape or spread, it does so from 50 rows in each. Where a few large values dominate a
    group, that takes up to three times the data to find a rise in scale, and far more for a shift.

    Step i of the path uses the first i new rows of each group, or all that it has. In `update`
    either group may be empty or left out. If the groups did not fill at the same pace, that path is
    not what you would have seen: call `update` with each look's new rows, and read `evalue`.

    Parameters
    ----------
    x, y : array_like
        The two groups, each in order of arrival. Their sizes may differ.
    equal_var : bool
        Pool the variances. The test then has the guarantee of `ttest_1samp` if they really are
        equal, and can be badly wrong if they are not. The safeguard applies as without it.
    null : float
        The difference of the means under the null hypothesis: a margin, for non-inferiority.
    alternative, prior, effect_size, assume_normal, axis, nan_policy
        As in `ztest`. ``"greater"`` means that `x` has the larger mean.

    Returns
    -------
    Result
        Its estimate and interval are for the mean of `x` minus the mean of `y`.

    Examples
    --------
    >>> import evlib as ev
    >>> result = ev.ttest_ind([5.1, 6.3, 5.8, 6.9, 6.1], [4.2, 4.9, 3.8, 5.0])
    >>> round(result.update(y=[4.4, 4.1]).evalue, 2), result.guarantee
    (5.73, 'approximate')
    """
    test = TwoSample(
        null=null,
        equal_var=equal_var,
        prior=choose_prior(prior, effect_size),
        alternative=alternative,
        assume_normal=assume_normal,
        axis=axis,
        nan_policy=nan_policy,
    )
    return run(test, x, y)
