"""Tests that are a likelihood curve for an effect, averaged under a prior."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .._curves.intervals import FARTHEST_EFFECT, best_effect
from .._curves.likelihood import DEFAULT_PRIOR, Likelihood, choose_prior, log_evalue
from .._inputs import LARGEST, as_number
from .._numerics.arrays import Array
from ..priors import Prior
from .inversion import InvertedTest, Nulls
from .scan import State
from .sequential import UNKNOWN, SequentialTest
from .words import Description


class Effect(NamedTuple):
    """What a test's curve is a function of. Results with one effect can be pooled."""

    name: str
    keyword: str  # under which a user states the effect to plan for
    is_ratio: bool = False  # if so, the curve is a function of its logarithm
    coarse_name: str = ""  # where Caveat.COARSE_TIMES applies

    def prior(
        self, prior: Prior | None, planned: float | None, alternative: str, null: float = 1
    ) -> Prior:
        """The prior that `prior` or the test's own keyword asks for. A ratio counts from `null`."""
        if planned is None or not self.is_ratio:
            return choose_prior(prior, planned)
        size = math.log(as_number(planned, self.keyword, 0) / as_number(null, "null", 0))
        given = f"{self.keyword} is {planned}" + (f" and null is {null}" if null != 1 else "")
        if not size:
            raise ValueError(f"{given}, which is no effect; give the ratio that you hope to show")
        check_direction(size, given, alternative)
        return choose_prior(prior, abs(size))


STANDARDISED = Effect("standardised effect", "effect_size")


class ForPooling(NamedTuple):
    """A study's curve with no shrinkage, which would add up to a bias; and its signs of skew."""

    curve: Likelihood
    skew: Any = 0  # of the estimate
    shapes: Sequence[tuple[Array, Array]] = ()  # the skew and the size of each sample
    guarded: Any = 0
    least: Any = (0, 0)  # the safeguard's least doubt, on each side


def check_direction(effect: float, given: str, alternative: str) -> None:
    """Insist that a planned effect lies on the side that `alternative` names."""
    if alternative == ("less" if effect > 0 else "greater"):
        raise ValueError(
            f'{given}, which contradicts alternative="{alternative}"; change one of them: '
            '"greater" means that the first group, or the treated arm, has the higher rate'
        )


def prior_words(prior: Prior, effect: str) -> str:
    return f"{prior}{' (the default)' if prior == DEFAULT_PRIOR else ''} on {effect}"


@dataclass(frozen=True, kw_only=True)
class EffectTest(InvertedTest):
    """From `effect` and `curve` follow the e-value, estimate, intervals, margins and pooling."""

    prior: Prior = DEFAULT_PRIOR

    effect: ClassVar[Effect]

    @abstractmethod
    def curve(self, state: State) -> Likelihood: ...

    @property
    def null_range(self) -> tuple[float, float]:
        return 0 if self.effect.is_ratio else -LARGEST, LARGEST

    @property
    def shift(self) -> float:
        """Where `null` lies on the curve."""
        return math.log(self.null) if self.effect.is_ratio else self.null

    def parameter(self, effect: Array) -> Array:
        """The value of the parameter at a point on the curve. It must be increasing."""
        with np.errstate(over="ignore"):
            return np.exp(effect) if self.effect.is_ratio else effect

    def likelihood(self, state: State) -> Likelihood:
        """The curve with the effect measured from the null value."""
        curve = self.curve(state)
        return curve.shifted(self.shift) if self.shift else curve

    def log_evalue(self, state: State) -> Array:
        return log_evalue(self.likelihood(state), self.prior, self.alternative)

    def estimate(self, state: State) -> Array:
        return self.parameter(best_effect(self.curve(state)))

    def statistic(self, state: State) -> tuple[Array, Array]:
        return self.score(state), UNKNOWN

    def score(self, state: State) -> Array:
        """A statistic that is about standard normal under the null: by default, Rao's."""
        curve, step = self.likelihood(state), 0.02
        far_down, down, up, far_up = (curve.log_ratio(k * step) for k in (-2, -1, 1, 2))
        slope = (8 * (up - down) - (far_up - far_down)) / 12
        bend = ((far_up + far_down) - 16 * (up + down)) / 12
        return np.where(bend > 0, slope, 0.0) / np.sqrt(np.maximum(bend, 1e-300))

    def progress(self, state: State) -> Array:
        """What a plan counts towards its deadline."""
        return self.size(state)

    def for_pooling(self, state: State) -> ForPooling:
        return ForPooling(self.curve(state))

    def nulls(self, state: State) -> Nulls:
        curves = self.curve(state)

        def one_sided(null: Any, columns: Array, alternative: str) -> Array:
            return log_evalue(curves.take(columns).shifted(null), self.prior, alternative)

        return Nulls(one_sided, curves.shape, FARTHEST_EFFECT)

    def described(self, title: str, parameter: str, effect: str, **words: Any) -> Description:
        """The description of a test of `parameter`, whose prior is on `effect`."""
        words = {"is_ratio": self.effect.is_ratio, **words}
        return self.description(title, parameter, prior=prior_words(self.prior, effect), **words)


@dataclass(frozen=True, kw_only=True)
class LocationTest(EffectTest):
    """A test of a mean or the like, whose curve is for its standardised distance from `null`.

    It defines `estimate` and `interval` itself, in the units of the data.
    """

    effect = STANDARDISED
    shift = 0.0
    sequence = SequentialTest.sequence
