"""The difference and the ratio of two rates, beside the exact test of their odds ratio."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .._core.sequential import SequentialTest
from .._core.words import Caveat, Description
from .._core.wrapper import Wrapped, Wrapper
from .._curves.gaussian import GaussianLikelihood, critical_z
from .._curves.likelihood import SIGNS, log_evalue
from .._inputs import as_number
from .._numerics.arrays import Array
from .._numerics.roots import find_root
from .._storage import stored
from .plug_in import SAME_RATE

NO_RATES = np.zeros((6, 1, 1))
RANGES = {"difference": (-1.0, 1.0), "ratio": (0.0, np.inf), "lift": (-1.0, np.inf)}
LARGEST_Z = 30.0  # against a margin; a normal tail soon underflows beyond it


def weighted_rates(k_a: Array, n_a: Array, k_b: Array, n_b: Array) -> Array:
    """Each batch's terms, with Mantel and Haenszel's weight w = n_a n_b / (n_a + n_b).

    They are w, then w · rate and w² / n for each group, then the variance of k_a given the margins.
    """
    k, n = k_a + k_b, np.maximum(n_a + n_b, 1)
    a, b = n_a / n, n_b / n
    w = n_a * b
    return np.array([w, k_a * b, k_b * a, w * b, w * a, w * k / n * (n - k) / np.maximum(n - 1, 1)])


def agreeing(ends: Any, null: float, distance: Array, rejects: Array) -> tuple[Array, Array]:
    """The ends, moved if need be so that they exclude `null` exactly where the test rejects."""
    just_past = null + 1e-4 * distance.clip(-1, 1)
    low = np.where(rejects & (distance > 0), np.fmax(ends[0], just_past), np.fmin(ends[0], null))
    high = np.where(rejects & (distance < 0), np.fmin(ends[1], just_past), np.fmax(ends[1], null))
    return low, high


@stored("two_proportions, rescaled")
@dataclass(frozen=True, kw_only=True)
class Rescaled(Wrapper):
    """The conditional test of equal rates, with an estimate and interval on another scale."""

    inner: Any
    scale: str  # "difference", "ratio" or "lift"

    sequence = SequentialTest.sequence

    def means(self, state: Wrapped) -> Array:
        with np.errstate(invalid="ignore"):
            return np.minimum(state.inner.weighted[1:3] / state.inner.weighted[0], 1)

    def estimate(self, state: Wrapped) -> Array:
        a, b = self.means(state)
        with np.errstate(all="ignore"):
            return a - b if self.scale == "difference" else a / b - (self.scale == "lift")

    def limits(self, state: Wrapped, z: Array) -> tuple[Array, Array]:
        """Jeffreys' limits for each rate at this z, joined as Newcombe did."""
        sums, rates, tail = state.inner.weighted, self.means(state), scipy.special.ndtr(-z)
        with np.errstate(all="ignore"):
            # The sizes of plain samples that would be as precise as these batches.
            pooled = (sums[1] * sums[4] + sums[2] * sums[3]) / sums[0] ** 2
            n = sums[0] ** 3 / sums[3:5] * (pooled * (1 - pooled) / sums[5])
            shares = np.array([rates, 1 - rates])
            least = scipy.special.betaincinv(n * shares + 0.5, n * shares[::-1] + 0.5, tail)
            below, above = shares - np.fmin(np.nan_to_num(least), shares)
            (a, b), null = rates, float(self.scale == "ratio")
            if self.scale == "difference":
                return a - b - np.hypot(below[0], above[1]), a - b + np.hypot(above[0], below[1])
            kept = np.maximum(rates**2 - below**2, 0)
            root = np.sqrt((a * b) ** 2 - kept * (rates**2 - above**2)[::-1])
            ratios = np.nan_to_num(kept / (a * b + root))
            return ratios[0] + null - 1, 1 / ratios[1] + null - 1

    def interval(self, state: Wrapped, threshold: float) -> tuple[Array, Array]:
        information, side = state.inner.weighted[5], self.inner.alternative
        ends = self.limits(state, critical_z(information, self.inner.prior, side, threshold))
        low = np.where((information > 0) & (side != "less"), ends[0], -np.inf)
        high = np.where((information > 0) & (side != "greater"), ends[1], np.inf)
        (a, b), null = self.means(state), float(self.scale == "ratio")
        rejects = self.log_evalue(state) >= threshold
        return agreeing(np.clip([low, high], *RANGES[self.scale]), null, a - b, rejects)

    def against(self, null: float, alternative: str) -> SequentialTest:
        margin = as_number(null, f"a margin for the {self.scale}", *RANGES[self.scale])
        return RateMargin(inner=self.inner.against(1, alternative), scale=self.scale, margin=margin)

    def describe(self, state: Wrapped) -> Description:
        return self.inner.describe(state.inner)._replace(
            parameter=f"{self.scale} of the rates",
            null_value=float(self.scale == "ratio"),
            is_ratio=self.scale == "ratio",
            assumptions=SAME_RATE,
            notes=(("Interval", "Approximate: its coverage is simulated, not proved."),),
        )


@dataclass(frozen=True, kw_only=True)
class RateMargin(Rescaled):
    """The one-sided test that rejects a margin where the one-sided interval excludes it."""

    margin: float

    def log_evalue(self, state: Wrapped) -> Array:
        def excess(z: Array) -> Array:
            return self.margin - np.where(z > 0, *self.limits(state, np.abs(z)))

        information, side = state.inner.weighted[5], self.inner.alternative
        z = find_root(excess, 0 * information, 1.0, reach=LARGEST_Z, tolerance=1e-8)
        score = z.clip(-LARGEST_Z, LARGEST_Z) * np.sqrt(information)
        logs = log_evalue(GaussianLikelihood(score, information), self.prior, side)
        # As in `agreeing`, the exact test has the last word on equal rates.
        exact = super().log_evalue(state)
        past = SIGNS[side] * (self.margin - (self.scale == "ratio"))
        return logs.clip(exact if past <= 0 else -np.inf, exact if past >= 0 else np.inf)

    def describe(self, state: Wrapped) -> Description:
        words = super().describe(state)
        return words._replace(caveats=words.caveats | Caveat.ASYMPTOTIC)
