"""The safeguard for unequal variances, which regression, ANOVA and correlation share.

An estimate is a sum of a·y over the rows, and e are the residuals; both are scaled so that their
squares sum to 1. Its variance is then about Σa²e², whatever the variance of each row, and it rests
on about 1/Σa⁴ rows. For several effects, a is the direction in which they were estimated to lie,
which gives no more than the robust Wald statistic. The guard only ever shrinks a statistic, so
the e-value keeps its proof for normal errors with one variance.
"""

from typing import Any, NamedTuple

import numpy as np

from .._curves.likelihood import SIGNS
from .._numerics.arrays import ZERO, Array
from .guard import Guard, lone_doubt, plainly_skewed
from .words import Caveat, Description

UNSEEN = 1.5  # a sample's skewness falls short of a long tail's; the factor comes from simulation
FEWEST = 1e-10  # of a degree of freedom; anything less is rounding


class Sandwich(NamedTuple):
    """Used like a `Guard`, after which t is also charged for having only `dof` degrees."""

    skew: Array = ZERO
    widen: Array = ZERO + 1
    dof: Array = ZERO
    usual: Array = ZERO  # the degrees of freedom of the exact test
    below: Array = ZERO  # the least doubt about a negative statistic
    above: Array = ZERO

    @classmethod
    def of(
        cls, aaee: Array, cubes: Array, aaaa: Array, n: Array, usual: Array, least: Any
    ) -> "Sandwich":
        """From Σa²e², Σa³e³ and Σa⁴, and the `least` doubt that `unmet_tail` gives."""
        # Residuals are too small by their rows' leverage: a² along a, and on average the rest.
        free = np.maximum((usual + 1) / np.maximum(n, 1) - aaaa - FEWEST, 0)
        usual = np.maximum(usual, 1)
        variance = np.maximum(aaee / (free + (free == 0)), 1 / usual)
        dof = np.minimum(free / np.maximum(aaaa, FEWEST**2), usual)
        return cls(UNSEEN * cubes / variance**1.5, np.sqrt(variance * usual), dof, usual, *least)

    @property
    def guard(self) -> Guard:
        return Guard(self.skew, 0, self.widen, (self.below, self.above))

    def divisor(self, t: Array, alternative: str) -> Array:
        divisor = self.guard.divisor(t, alternative)
        with np.errstate(divide="ignore", invalid="ignore"):
            charged = np.abs(t) / _same_tail(t / divisor, self.dof, self.usual)
        untested = t * SIGNS[alternative] < 0
        return np.where(untested | (t == 0), 1.0, np.fmax(charged, divisor))

    def interval(
        self, estimate: Array, margin: Array, critical: Array, alternative: str
    ) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            needed = _same_tail(critical, self.usual, self.dof)
            margin = margin * (needed / critical)
        return self.guard.interval(estimate, margin, needed, alternative)


def unmet_tail(aaa: Array, eee: Array, n: Array) -> Array:
    """The least doubt on each side, from Σa³ and Σe³.

    Rows with a long tail that they have yet to meet look like rows of small variance, so the
    sandwich cannot see them. Those on each side of a = 0 count as a sample with all the
    residuals' shape. A side's share of the rows is that of a two-valued a with this skewness.
    """
    lean = aaa * np.sqrt(n) / 2
    lean, skew = lean / np.sqrt(1 + lean**2), eee * plainly_skewed(eee, n)
    shares = np.array([1 - lean, 1 + lean]) / 2
    return lone_doubt(np.array([skew, -skew]) / np.cbrt(2 * shares), 1, n * shares)


def _same_tail(t: Array, dof: Array, other: Array) -> Array:
    """About the size of t on `other` degrees that is as surprising as this one on `dof`."""
    return np.sqrt(other * np.expm1(dof / other * np.log1p(t**2 / np.maximum(dof, FEWEST))))


def with_sandwich(words: Description, option: str = "equal_var=True") -> Description:
    """The exact test's description, as it changes under the safeguard."""
    note = (
        "Evidence that unequal variances or a long tail could explain is discounted, which leaves "
        f"the exact test's proof intact. For that test, pass {option}."
    )
    return words._replace(
        assumptions=f"{words.assumptions}; the safeguard relaxes normality and constant variance",
        caveats=words.caveats | Caveat.ASYMPTOTIC,
        notes=(("Safeguard", note),),
    )
