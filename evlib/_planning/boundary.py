"""Where a test rejects, as a boundary for its statistic."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from .._curves.likelihood import Likelihood, log_evalue
from .._numerics.arrays import Array
from .._numerics.roots import find_root
from ..priors import Prior
from .deadline import Deadline

EVERY_LOOK = 32  # roots are found at each of the first looks,
SPACING = 0.08  # and then at this interval in the logarithm of the look

ByLook = Callable[[Array], Array]


@dataclass(frozen=True)
class Rule:
    """Reject once the e-value reaches 1/alpha. A test of "less" is planned as its mirror image."""

    prior: Prior
    two_sided: bool
    alpha: float
    deadline: Deadline | None = None  # its size is in looks

    @property
    def tail(self) -> float:
        """The level that a classical test spends on one side."""
        return self.alpha / 2 if self.two_sided else self.alpha

    def excess(self, likelihood: Likelihood, score: Array, looks: Array) -> Array:
        """log(alpha · e), which is not negative where the test rejects."""
        logs = log_evalue(likelihood, self.prior, "two-sided" if self.two_sided else "greater")
        if self.deadline:
            logs = self.deadline.log_evalue(score, looks, logs)
        return logs + math.log(self.alpha)


def find_boundary(
    excess: Callable[[Array, Array], Array], spread: ByLook, top: float, rule: Rule, limit: int
) -> ByLook:
    """The root in (0, top] of `excess(statistic, looks)` as a function of the look, or inf.

    `spread(looks)` is roughly the statistic's standard deviation. In those units the root's
    logarithm is a slow function of the look's, so a spline through a few roots gives the rest.
    Before a deadline it is as slow in the logarithm of the looks that remain.
    """
    end = rule.deadline.size if rule.deadline else 0
    later = np.exp(np.arange(0, math.log((end or limit) / EVERY_LOOK + 1) + 1, SPACING))
    knots = np.append(np.arange(1.0, EVERY_LOOK), np.round(EVERY_LOOK * later))
    knots = np.union1d(knots, end + 1 - knots[knots < end / 2])
    # Early on, even the most extreme data may fall short.
    short = knots[excess(np.full(knots.shape, top), knots) < 0] if top < np.inf else knots[:0]
    start = short.max(initial=0) + 1
    if len(knots := knots[knots >= start]) < 4:
        return lambda looks: np.full(np.shape(looks), np.inf)

    def at_log(log_root: Array) -> Array:
        return excess(np.minimum(spread(knots) * np.exp(log_root), top), knots)

    def clock(looks: Array) -> Array:
        return np.log(looks / np.maximum(end + 1 - looks, 1))

    def boundary(looks: Array) -> Array:
        possible = np.maximum(looks, start)
        return np.where(looks < start, np.inf, spread(possible) * np.exp(spline(clock(possible))))

    roots = find_root(at_log, np.full(knots.shape, 1.1), 0.2, reach=60, tolerance=1e-9)
    spline = scipy.interpolate.CubicSpline(clock(knots), roots)
    return boundary
