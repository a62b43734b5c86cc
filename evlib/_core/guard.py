"""The safeguard for tests of means on skewed data.

A sample that has not yet met its long tail has too small a mean and too small a spread, so t
points away from the tail. The guard shrinks a statistic that does. It never enlarges one, so the
e-value is only lowered and keeps its proof for normal data. The constants come from simulation:
see tests/benchmark/error_rates.py.

Here `skew` is always the skewness of the estimate: for one sample, that of the data over sqrt(n).
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._curves.intervals import location_interval
from .._curves.likelihood import SIGNS
from .._inputs import check_option
from .._numerics.arrays import ZERO, Array
from .effect import ForPooling, LocationTest
from .piles import Steps
from .scan import State, Statistic
from .words import Caveat, Description

PLAIN = 4.75  # standard errors of skewness; under 1 in 1,000 normal paths ever get there
FEW = 50  # observations, below which a sample says little about its tail
MANY = 2000  # observations, past which it has met its tail
DOMINATED = 0.18  # the skew of a mean that rests on about 30 rare values
# A group with no spread may yet hold a rare value, this many times as far off as the other's are.
RARE_DISTANCE = 40
NOT_ASSUMED = "You did not assume normality"
FEW_ROWS = (
    f"Under {FEW} observations can look normal and still hide a rare, large value, which no test "
    f"of a mean can allow for. If the data may be skewed, decide nothing before {FEW}."
)


def skew_score(skew: Array, n: Array) -> Array:
    """A sample's skewness, in standard errors for normal data."""
    return (n > 2) * skew * np.sqrt(n * (n + 1) * (n + 3) / (6 * np.maximum(n - 2, 1)))


def plainly_skewed(skew: Array, n: Array) -> Array:
    return np.abs(skew_score(skew, n)) > PLAIN


def early_doubt(n: Array) -> Array:
    """The skew, on either side, that so small a sample may have failed to show."""
    return np.maximum(FEW / np.maximum(n, 1) - 1, 0)


def lone_doubt(skews: Array, shares: Any, n: Array) -> Array:
    """The least doubt about a negative and a positive sum of independent terms, on a first axis.

    Their skews cancel in the sum only if each has met its tail. So a term that a few values
    dominate is doubted as a single sample is, and sooner the greater its share of the variance.
    After many rows, a few large values are the tail itself and no longer a hint of one.
    """
    size = np.abs(skews)
    doubt = np.minimum(size, np.maximum(size - DOMINATED, 0) * (4 * shares + 1 / 3))
    doubt *= MANY / np.maximum(n, MANY)
    return np.array([(doubt * (sign * skews > 0)).max(axis=0) for sign in (1, -1)])


class Guard(NamedTuple):
    """A statistic t counts as the u for which t = widen · u · (1 + bend · |u|).

    Edgeworth's expansion has a bend of skew / 3. Ours is larger, most of all where a few values
    dominate, because the sample's skewness then falls far short of the population's.
    """

    skew: Any = 0.0
    doubt: Any = 0.0
    widen: Any = 1.0  # a factor of at least 1 on the standard error
    least: Any = (0.0, 0.0)  # as from `lone_doubt`

    def bend(self, sign: Any) -> Array:
        """For a statistic of this sign: 0 unless an unseen tail could explain it."""
        least = np.where(sign < 0, *self.least)
        danger = np.maximum(self.doubt - sign * self.skew, least)
        return danger * (0.5 + 10 * danger)

    def divisor(self, t: Array, alternative: str) -> Array:
        """t / u. It is 1 on a side that is not tested, where shrinking would raise the e-value."""
        side = SIGNS[alternative]
        bend = self.bend(side or np.sign(t))
        divisor = self.widen * (0.5 + np.sqrt(0.25 + bend * np.abs(t) / self.widen))
        return np.where(side * t > 0, divisor, 1.0) if side else divisor

    def interval(
        self, estimate: Array, margin: Array, critical: Array, alternative: str
    ) -> tuple[Array, Array]:
        """The guarded interval, where the exact one reaches `margin` at a `critical` statistic."""
        with np.errstate(invalid="ignore", over="ignore"):
            below, above = (margin * self.widen * (1 + self.bend(s) * critical) for s in (1, -1))
        low, high = (location_interval(estimate, end, alternative) for end in (below, above))
        return low[0], high[1]


@dataclass(frozen=True, kw_only=True)
class GuardedTest(LocationTest):
    """A test whose state has a field `guarded`, which is 0 for slices that get the exact test."""

    assume_normal: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option(self.assume_normal, "assume_normal", (None, False, True))

    @abstractmethod
    def shapes(self, state: State) -> list[tuple[Array, Array]]:
        """The skew and the size of each sample."""

    def suspect(self, state: State) -> Array:
        """Where the data plainly contradict normality."""
        return sum(plainly_skewed(*shape) for shape in self.shapes(state)) > np.zeros((1, 1))

    def for_pooling(self, state: State) -> ForPooling:
        shapes = [] if self.assume_normal else self.shapes(state)
        curve = self.curve(state._replace(guarded=ZERO))
        return ForPooling(curve, shapes[0][0] if shapes else 0, shapes, state.guarded)

    def reason(self, state: State) -> str:
        """Why a single slice is suspect."""
        found = " and ".join(f"{(skew * n**0.5).item():.2g}" for skew, n in self.shapes(state))
        return f"The data are plainly not normal (skewness {found})"

    def judged(self, state: State, final: State) -> State:
        if self.assume_normal:
            return state
        return state._replace(guarded=1.0 * (self.suspect(final) | (self.assume_normal is False)))

    def along(
        self, statistic: Statistic, final: State, steps: Steps, shape: tuple[int, ...]
    ) -> Array:
        # Where nothing is guarded, the path has no use for the cubes.
        test = self if final.guarded.any() else replace(self, assume_normal=True)
        return LocationTest.along(test, statistic, final, steps, shape)

    def explained(self, state: State, words: Description) -> Description:
        """The exact test's description, with what the safeguard did and what it cannot do."""
        if self.assume_normal:
            return words
        if any(n.min(initial=FEW) < FEW for _, n in self.shapes(state)):
            words = words._replace(notes=(("Caution", FEW_ROWS),))
        if not (count := np.count_nonzero(state.guarded)):
            return words
        if self.assume_normal is False:
            why = NOT_ASSUMED
        elif state.guarded.size > 1:
            why = f"In {count:,} of {state.guarded.size:,} tests the data are plainly not normal"
        else:
            why = self.reason(state)
        return safeguarded(words, why)


def safeguarded(words: Description, why: str) -> Description:
    note = (
        f"{why}, so evidence that a long tail could explain is discounted, along the whole path. "
        "For the exact test, pass assume_normal=True."
    )
    return words._replace(
        assumptions=f"{words.assumptions}; the safeguard relaxes normality",
        caveats=words.caveats | Caveat.ASYMPTOTIC,
        notes=(("Safeguard", note), *words.notes),
    )
