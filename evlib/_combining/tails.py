"""The evidence about skew, pooled over studies of means."""

from typing import Any, NamedTuple

import numpy as np

from .._core.effect import EffectTest
from .._core.guard import PLAIN, Guard, early_doubt, skew_score
from .._core.scan import State
from .._curves.gaussian import GaussianLikelihood
from .._curves.likelihood import Likelihood
from .._curves.student import StudentLikelihood
from .._numerics.arrays import ZERO, Array

REJECTING = 3.5  # about the statistic at which tests reject, and so where its bend matters
GUARDED_SHARE = 0.1  # of the information


class Tails(NamedTuple):
    """Sums over the studies, where a study's size is its information about the effect."""

    size: Any = ZERO
    guarded_size: Any = ZERO
    samples: Any = ZERO  # that are large enough to have a skewness
    scores: Any = ZERO  # of their skewness, each standard normal if the data are normal
    cubes: Any = ZERO  # the third cumulant of the pooled score
    bias: Any = ZERO  # the most by which the pooled score falls short
    lost: Any = ZERO  # the most that it lacks, either way, from studies with no spread
    below: Any = ZERO  # the least doubt on each side, summed like `cubes`
    above: Any = ZERO

    def plain(self) -> Array:
        skewed = np.abs(self.scores) > PLAIN * np.sqrt(self.samples)
        return skewed | (self.lost > np.sqrt(self.size))

    def suspect(self) -> Array:
        return self.plain() | (self.guarded_size > GUARDED_SHARE * self.size)

    def allowance(self, n: Array) -> Array:
        """How far below the pooled estimate, and how far above, skew may have left the effect."""
        size = np.maximum(self.size, 1e-100)
        signs = np.array([-1, 1]).reshape(2, 1, 1)
        skew, *least = (cubes / size**1.5 for cubes in (self.cubes, self.below, self.above))
        bend = Guard(skew, self.plain() * early_doubt(n), least=least).bend(-signs) * REJECTING**2
        bias = np.maximum(signs * self.bias, 0) + self.lost
        return signs * (bias / size + bend / np.sqrt(size))


def _size(curve: Likelihood) -> Any:
    if isinstance(curve, GaussianLikelihood):
        return curve.information
    return curve.size if isinstance(curve, StudentLikelihood) else 0


def curve_and_tails(test: EffectTest, state: State) -> tuple[Likelihood, Tails]:
    """A study's curve, and what it adds to the evidence about skew."""
    curve, skew, shapes, guarded, least = test.for_pooling(state)
    size = _size(curve)
    # To first order t is off by skew / 2. Small samples understate the skew, the more so the
    # more one value dominates them; the constants come from simulation.
    bias = np.sqrt(size) * skew * (1 + 12 * skew**2)
    samples, scores = sum(n > 2 for _, n in shapes), sum(skew_score(*shape) for shape in shapes)
    # A study with no spread has a flat curve, so it is left out because of its own result.
    lost = (size == 0) * sum(np.sqrt(n) * (n > 2) for _, n in shapes)
    cubes, below, above = (each * size**1.5 for each in (skew, *least))
    guarded_size = size * (guarded > 0)
    return curve, Tails(size, guarded_size, samples, scores, cubes, bias, lost, below, above)
