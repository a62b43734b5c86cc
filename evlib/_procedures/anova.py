"""One-way analysis of variance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.joint import Joint, JointTest
from .._core.moments import Moments
from .._core.result import Result, run
from .._core.sandwich import Sandwich, unmet_tail, with_sandwich
from .._core.words import Description
from .._curves.likelihood import choose_prior
from .._inputs import as_flag
from .._numerics.arrays import BLOCK, Accumulate, Array
from .._printing import GROUPS_SHOWN, format_each
from .._storage import stored
from ..priors import Normal
from .groups import read_groups


@stored("f_oneway")
@dataclass(frozen=True, kw_only=True)
class OneWay(JointTest):
    """The state is the groups' moments, along a first axis."""

    count: int
    equal_var: bool

    paired = False

    @property
    def block(self) -> int:  # type: ignore[override]
        return 1 + BLOCK // self.count

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(f"groups[{i}]" for i in range(self.count))

    def read(self, **groups: Any) -> tuple[Array, ...]:  # type: ignore[override]
        if tuple(groups) != self.arguments:
            raise TypeError(f"give just the {self.count} groups, in order, with [] for no new rows")
        first, *rest = read_groups(groups, self.axis, self.nan_policy)
        return first, np.array(rest)

    def start(self) -> Moments:
        return Moments(*np.zeros((len(Moments._fields), self.count, 1, 1)))

    def advance(self, state: Moments, add: Accumulate, first: Array, rest: Array) -> Moments:
        return state.advance(add, np.concatenate([first[None], rest]), skewed=True)

    def joint(self, state: Moments) -> Joint:
        n, total, seen = state.n, self.size(state), (state.n > 0).sum(axis=0)
        means = (state.origin - _mean(state.origin, n)) + state.offset
        means, spreads = (means - _mean(means, n)) * (n > 0), state.real_spread()
        explained, spread = np.hypot.reduce(np.sqrt(n) * means), np.hypot.reduce(spreads)
        a, e = means / np.maximum(explained, 5e-324), spreads / np.maximum(spread, 5e-324)
        weights = 0.5 * self.prior.scale**2 * n  # so that a difference has the prior's scale
        shrunk = n / (1 + weights)
        share = (shrunk * (a - _mean(a, shrunk)) ** 2).sum(axis=0)
        log_det = np.log1p(weights).sum(axis=0) - np.log1p(_mean(weights, shrunk))
        aaee, cubes, aaaa = np.sum([(a * e) ** 2, (a * e) ** 3 * state.skew, n * a**4], axis=1)
        dof, guard = total - seen, None
        if not self.equal_var:
            aaa, eee = np.sum([n * a**3, e**3 * state.skew], axis=1)
            guard = Sandwich.of(aaee, cubes, aaaa, total, dof, unmet_tail(aaa, eee, total))
        return Joint(explained, spread, seen - 1, dof, log_det, share, guard)

    def size(self, state: Moments) -> Array:
        return state.n.sum(axis=0)

    def describe(self, state: Moments) -> Description:
        sizes = format_each("{:,.0f}".format, state.n.max(axis=(1, 2)), most=GROUPS_SHOWN)
        tied = self.size(state).max() > self.count and not state.real_spread().any()
        words = self.described(
            "Safe one-way analysis of variance",
            f"all {self.count} groups have one mean",
            "the difference between any two groups, in standard deviations",
            assumptions="independent normal observations with one variance",
            sample=f"in groups of {sizes}" + (" (no evidence while none varies)" if tied else ""),
            step="observations per group",
        )
        return words if self.equal_var else with_sandwich(words)


def _mean(values: Array, weights: Array) -> Array:
    return (values * (weights / np.maximum(weights.sum(axis=0), 1e-300))).sum(axis=0)


def f_oneway(
    *groups: ArrayLike,
    equal_var: bool = False,
    prior: Normal | None = None,
    axis: int = 0,
    nan_policy: str = "raise",
) -> Result:
    """Test whether two or more independent samples have one mean.

    The exact test is the right-Haar Bayes factor with an independent normal prior on each group's
    mean. For normal data with one variance it is proved to have the guarantee of `ttest_1samp`,
    and for two groups it is the pooled t-test. By default it has the safeguard, and the limits, of
    `linear_regression`: that only lowers the e-value, and its error rate for unequal variances
    and skewed data is simulated.

    A group counts once it has a row, and the e-value is 1 while no group has any spread. Step i of
    the path uses the first i new rows of each group, or all that it has. Give `update` every
    group, in the same order, with ``[]`` for one that has no new rows.

    Parameters
    ----------
    *groups : array_like
        The samples, each in order of arrival. Their sizes may differ.
    equal_var : bool
        Use the exact test. It needs less data, and can be badly wrong if the variances differ.
    prior : Normal, optional
        For the difference between any two groups, in standard deviations: ``Normal(1)`` by default.
    axis, nan_policy
        As in `ztest`.

    Returns
    -------
    Result
        Its `statistic` is F, and its `df` is that of the residuals. It has no estimate or interval;
        for those, compare two groups with `ttest_ind`.

    Examples
    --------
    >>> import evlib as ev
    >>> result = ev.f_oneway([5.1, 6.3, 5.8, 6.9], [4.2, 4.9, 3.8, 5.0], [5.2, 4.6, 5.5])
    >>> round(result.update([6.1, 6.6], [4.4, 4.1], []).evalue, 1)
    3.9
    """
    if len(groups) < 2:
        raise TypeError("give two or more groups as separate arguments, as in f_oneway(*groups)")
    test = OneWay(
        count=len(groups),
        equal_var=as_flag(equal_var, "equal_var"),
        prior=choose_prior(prior, None),
        axis=axis,
        nan_policy=nan_policy,
    )
    return run(test, *groups)
