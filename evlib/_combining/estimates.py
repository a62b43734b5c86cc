"""Pooling published estimates and their standard errors."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._core.effect import Effect
from .._core.piles import Chunk
from .._core.pooled import PooledTest
from .._core.result import Result, run
from .._core.sequential import Data, SequentialTest
from .._core.trend import Trend
from .._core.words import Caveat, Description
from .._curves.gaussian import GaussianLikelihood, gaussian_margin
from .._curves.intervals import location_interval
from .._curves.likelihood import choose_prior
from .._inputs import as_data, check_option, refuse
from .._numerics.arrays import ZERO, Accumulate, Array, total
from .._storage import stored
from ..priors import Prior

DECLARE = "pass cumulative=True if each updates the one before, or False if each is a new study"


class Estimates(NamedTuple):
    studies: Array = ZERO
    score: Array = ZERO  # the sum of estimate / standard error²
    information: Array = ZERO
    trend: Trend = Trend()


@stored("from_estimates")
@dataclass(frozen=True, kw_only=True)
class FromEstimates(PooledTest):
    effect = Effect("shared effect", "prior")
    sequence = SequentialTest.sequence

    def restated(self, state: Estimates, data: Data) -> Self:
        cumulative = data.pop("cumulative", self.cumulative)
        check_option(cumulative, "cumulative", (None, False, True))
        if state.studies.any() and bool(cumulative) != bool(self.cumulative):
            raise ValueError("cumulative cannot change its meaning; start again with all the rows")
        test = self.labelled(state, data, np.size(data.get("estimate", ())))
        return replace(test, cumulative=cumulative)

    def read(self, estimate: Any, standard_error: Any) -> tuple[Array, ...]:
        values, errors = as_data(estimate, "estimate"), as_data(standard_error, "standard_error")
        refuse(errors <= 0, errors, "standard_error", "it must be positive")
        remedy = "use units that keep all within 1e-50 to 1e50"
        refuse((errors < 1e-50) | (errors > 1e50), errors, "standard_error", remedy)
        refuse(np.abs(values) > 1e50, values, "estimate", remedy)
        if values.ndim > 1:
            raise ValueError(f"estimate has shape {values.shape}; give one value for each study")
        values, errors = self.columns(estimate=values, standard_error=errors)
        return errors**-2, values / errors**2

    def start(self) -> Estimates:
        return Estimates()

    def prepare(self, state: Estimates, *chunk: Array) -> tuple[Estimates, Chunk]:
        precision = chunk[0]
        if self.cumulative and precision.size and precision[0, -1] < precision[0, 0] / 2:
            raise ValueError(
                "the last running estimate is far less precise than the first; sort by time"
            )
        return self.watched(state, precision, "the precisions, 1/se²,", DECLARE), chunk

    def advance(
        self, state: Estimates, add: Accumulate, precision: Array, score: Array
    ) -> Estimates:
        count = state.studies + add(np.ones(score.shape))
        if self.cumulative:
            kept = slice(-1 if add is total else 0, None)
            return Estimates(count, score[:, kept], precision[:, kept])
        information = state.information + add(precision)
        return Estimates(count, state.score + add(score), information, state.trend)

    def curve(self, state: Estimates) -> GaussianLikelihood:
        return GaussianLikelihood(state.score, state.information)

    def size(self, state: Estimates) -> Array:
        return state.studies

    def estimate(self, state: Estimates) -> Array:
        with np.errstate(invalid="ignore"):
            return state.score / state.information

    peak = estimate

    def interval(self, state: Estimates, threshold: float) -> tuple[Array, Array]:
        margin = gaussian_margin(state.information, self.prior, self.alternative, threshold)
        return location_interval(self.estimate(state), margin, self.alternative)

    def describe(self, state: Estimates) -> Description:
        step = "looks" if self.cumulative else "studies"
        return self.description(
            "Safe pooling of estimates",
            self.effect.name,
            prior=f"{self.prior} on its distance from the null, in the units of the estimates",
            assumptions="the estimates are normal round one effect with their stated standard "
            "errors, no subject counts twice, and no estimate is left out because of its value",
            caveats=Caveat.ASYMPTOTIC,
            stopping="You may decide after each estimate whether to add another.",
            sample=step,
            step=step,
        )


def from_estimates(
    estimate: ArrayLike,
    standard_error: ArrayLike,
    *,
    prior: Prior,
    null: float = 0,
    alternative: str = "two-sided",
    labels: Any = None,
    cumulative: bool | None = None,
) -> Result:
    """Pool published estimates of one shared effect, weighting each by its precision.

    The estimate is that of a fixed-effect meta-analysis, and the test and interval allow for
    looking after every study (Chapter 15). That is exact for normal estimates with known standard
    errors. Real ones are only nearly so, and the guarantee is ``"approximate"``: for small studies,
    or few events, use `meta_analysis` on the counts or the t statistics.

    Parameters
    ----------
    estimate, standard_error : array_like
        One value for each study, in order of time. Give ratios as logarithms. For a published 95%
        interval, the standard error is its width on that scale divided by 3.92.
    prior : Prior
        On the effect's distance from `null`, in the units of the estimates.
    null : float
        The effect under the null hypothesis.
    alternative : {"two-sided", "greater", "less"}
        Where the effect lies under the alternative, relative to `null`.
    labels : sequence, optional
        The studies' names, for ``plot(forest=True)``. `update` takes more, and refuses a repeat.
    cumulative : bool, optional
        Whether these are running estimates from one growing study, so that each replaces the one
        before. Standard errors that keep falling or keep rising are refused until you say.

    Returns
    -------
    Result
        It has a path over the studies, and `n` counts them. Its `heterogeneity` is the e-value
        against one shared effect.

    Examples
    --------
    >>> import evlib as ev
    >>> result = ev.from_estimates([0.25, 0.1, 0.3], [0.1, 0.2, 0.1], prior=ev.priors.Normal(0.3))
    >>> round(result.estimate, 3), round(result.evalue)
    (0.256, 238)
    """
    if prior is None:
        raise TypeError("prior is None; give one in the units of the estimates, like Normal(0.3)")
    test = FromEstimates(prior=choose_prior(prior, None), null=null, alternative=alternative)
    return run(test, estimate, standard_error, labels=labels, cumulative=cumulative)
