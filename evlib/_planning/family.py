"""What a planner needs from each kind of test, and the searches that are the same for all."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
import scipy

from .._numerics.arrays import Array
from .boundary import ByLook, Rule

MOST_LOOKS = 10**10


class Crossings(NamedTuple):
    """The chance of having crossed by each look, and a bound on its error."""

    crossed: ByLook
    error: Callable[[int], float]

    def at(self, look: int) -> float:
        return float(self.crossed(np.array([look]))[0])


@dataclass(frozen=True)
class Family:
    """A test, its rule for rejecting, and the truth. Time is counted in looks."""

    rule: Rule
    _: KW_ONLY
    # One look's part in the classical statistic: its mean, its null spread and its true spread.
    textbook: tuple[float, float, float] = (np.nan, 1, 1)
    method: str = "recursion"
    allowance: float = 0  # for the error of a model that only approximates the real test
    progress: bool = False

    @property
    def limit(self) -> int:
        """The most looks that can be followed in reasonable time."""
        return MOST_LOOKS

    def crossing(self, horizon: int) -> Crossings:
        """Follow the monitored test as far as `horizon`."""
        raise NotImplementedError

    def fixed_power(self, looks: Array) -> Array:
        """The power of the test that looks just once, at each of `looks`."""
        raise NotImplementedError

    def excess(self, score: Array, looks: Array) -> Array:
        """log(alpha · e) where the normal score has this value."""
        raise NotImplementedError

    def drift(self) -> tuple[float, float]:
        """The mean and the spread of one look's step in score · sqrt(looks)."""
        mean, null_sd, true_sd = self.textbook
        return mean / null_sd, true_sd / null_sd

    def classical(self, power: float) -> float:
        """The looks' worth of data that the usual fixed-sample test needs; NaN if there is none."""
        quantile, (mean, null_sd, true_sd) = scipy.special.ndtri, self.textbook
        reach = float(quantile(power) * true_sd - quantile(self.rule.tail) * null_sd)
        return min(max(reach, 0) / max(abs(mean), 1e-100), 1e100) ** 2

    def fixed(self, power: float) -> int | None:
        """The first look at which a single look has this power."""
        low, high = 0, int(min(2 * self.classical(power) + 1, self.limit))
        while self.fixed_power(np.array([high]))[0] < power:
            if high == self.limit:
                return None
            low, high = high, min(2 * high, self.limit)
        return first_reaching(self.fixed_power, power, low, high)

    def plan(self, power: float, guide: "Family") -> tuple[Crossings, int, int | None]:
        """A curve that reaches `power`, its horizon, and the first look at which one look does.

        `guide` is a quick approximation, which spares a long run that would end in a refusal.
        """
        if (classical := self.classical(power)) > self.limit / 2:
            raise self.too_large()
        # Monitoring has at least the power of its last look; the extra looks cover rounding.
        last = int(1.01 * fixed) + 1 if (fixed := self.fixed(power)) else self.limit
        horizon = min(last, int(4 * classical) + 64, last if fixed else self.limit // 100)
        while (curve := self.crossing(horizon)).at(horizon) < power:
            hope = curve if fixed else guide.crossing(MOST_LOOKS)
            if not fixed and hope.at(MOST_LOOKS // 2) + 1e-6 > hope.at(MOST_LOOKS) < power:
                raise ValueError(
                    f"power={power:g} can never be reached: with the prior {self.rule.prior} it "
                    f"stalls at about {hope.at(MOST_LOOKS):.1%}, because the true effect is under "
                    "about half the size that the prior bets on; leave out prior, or ask for less"
                )
            if horizon == last or (not fixed and hope.at(last) < power):
                raise self.too_large()
            horizon = min(last, 8 * horizon)
        return curve, horizon, fixed

    def too_large(self) -> ValueError:
        return ValueError(
            f"this study is too near or past the limit of {self.limit:,} looks for its kind of "
            "plan; plan for a larger effect, or look less often with a larger batch"
        )


def first_reaching(function: ByLook, level: float, low: int, high: int) -> int:
    """The look in (low, high] at which a rising function reaches `level`."""
    while high - low > 1:
        looks = np.unique(np.linspace(low, high, 17).round().astype(np.int64))
        reached = np.append(function(looks[1:-1]) >= level, True).argmax()
        low, high = looks[reached], looks[reached + 1]
    return int(high)
