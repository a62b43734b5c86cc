"""Meta-analysis of one shared effect."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .._containers import Names
from .._core.effect import Effect, EffectTest
from .._core.guard import NOT_ASSUMED, safeguarded
from .._core.piles import Chunk, Seen, Steps
from .._core.pooled import PooledTest
from .._core.result import Result, run
from .._core.sequential import Data, SequentialTest
from .._core.trend import Trend
from .._core.words import APPROXIMATE, Caveat, Description
from .._curves.likelihood import Likelihood, log_evalue
from .._inputs import check_option
from .._numerics.arrays import BLOCK, ZERO, Accumulate, Array
from .._storage import stored
from ..priors import Prior
from .evidence import add_studies, caveats_of, shared_names
from .looks import successive_looks
from .pooling import as_columns, empty_pool
from .tails import Tails, curve_and_tails

KEPT = APPROXIMATE | Caveat.SCALE_FREE | Caveat.COARSE_TIMES  # of the studies' caveats
DECLARE = (
    "pass all of them to meta_analysis with cumulative=True if they are looks at one growing "
    "study, or pass cumulative=False if each study has its own subjects"
)
PLAINLY_SKEWED = "The studies' data are plainly skewed or tied"
OWN_SAFEGUARD = "Some of the studies have their own safeguard"


class Studies(NamedTuple):
    pool: Any
    studies: Array = ZERO
    n: Array = ZERO
    trend: Trend = Trend()
    tails: Tails = Tails()
    guarded: Array = ZERO


def _as_list(results: Any) -> list[Result]:
    """The results, once it is known that each has a curve."""
    if isinstance(results, Result):
        batches = results.steps.length if results.steps and results.test.batched else 0
        if batches > 1 and not results.shape:
            raise ValueError(
                f"results is one result of {batches} batches. If each is a study, "
                "test each alone, as in [ev.two_proportions(*study) for study in zip(k_a, n_a, "
                "k_b, n_b)]; if together they are one study, pass [results]"
            )
        results = [results]
    elif isinstance(results, dict) or not np.iterable(results):
        raise TypeError(f"results is {results!r:.60}; give a list of results of evlib's tests")
    results = list(results)
    for index, result in enumerate(results):
        if not isinstance(result, Result):
            raise TypeError(
                f"results[{index}] is {result!r:.60}; give the result of an evlib test on that "
                "study, or use combine for bare e-values"
            )
        if not isinstance(result.test, EffectTest) or isinstance(result.test, PooledTest):
            raise _no_curve(f"results[{index}] ({result.description.title})")
    return results


def _no_curve(name: str) -> ValueError:
    return ValueError(
        f"{name} has no likelihood curve that can be pooled; use z-, t-, count or logrank tests, "
        "or multiply e-values with combine"
    )


@stored("meta_analysis")
@dataclass(frozen=True, kw_only=True)
class MetaAnalysis(PooledTest):
    first: EffectTest  # the first study's test, which says what is pooled
    inherited: int = 0  # the studies' caveats
    assume_normal: bool | None = None

    block = BLOCK // 8

    @property
    def effect(self) -> Effect:  # type: ignore[override]
        return self.first.effect

    @cached_property
    def _like(self) -> Likelihood:
        return self.first.curve(self.first.start())

    def restated(self, state: Studies, data: Data) -> Self:
        cumulative = data.pop("cumulative", self.cumulative)
        check_option(cumulative, "cumulative", (None, False))
        results = data.get("results", ())
        listed = _as_list(results)
        new = results.shape[0] if isinstance(results, Result) and results.shape else len(listed)
        flags = self.inherited | (caveats_of(listed) & KEPT).value
        return replace(self.labelled(state, data, new), inherited=flags, cumulative=cumulative)

    def align(self, known: tuple[Names, ...], data: Data) -> tuple[Names, ...]:
        if np.iterable(results := data.get("results")):
            data["results"] = results = list(results)
        return shared_names(known, results, "results")

    def read(self, results: Any) -> tuple[Array, ...]:
        listed = _as_list(results)
        if not listed:
            return (np.empty(0),)
        shape, studies = listed[0].shape, []
        for index, result in enumerate(listed):
            test: Any = result.test
            if test.effect != self.effect:
                raise ValueError(
                    f"results[{index}] measures the {test.effect.name}, and those before it the "
                    f"{self.effect.name}; pool one kind of effect, or use combine"
                )
            if result.shape != shape:
                raise ValueError(
                    f"results[{index}] has shape {result.shape} and results[0] {shape}; "
                    "pass a result that holds several studies alone, and add the rest with update"
                )
            studies.append(curve_and_tails(test, result.state))
        sizes = np.stack([np.asarray(result.n, float) for result in listed], axis=-1)
        (curves, tails), slices = zip(*studies, strict=True), math.prod(shape)
        columns = np.vstack([as_columns(tails, slices), self.start().pool.columns(curves, slices)])
        columns = columns.reshape(len(columns), *sizes.shape)
        if isinstance(results, Result) and shape:
            return np.moveaxis(sizes[..., 0], 0, -1), np.moveaxis(columns[..., 0], 1, -1)
        return sizes, columns

    def studies(self, known: Seen, data: Data) -> Seen:
        return add_studies(known, data["results"], "results")

    def start(self) -> Studies:
        if (pool := empty_pool(self._like)) is None:
            raise _no_curve("results[0]")
        return Studies(pool)

    def prepare(self, state: Studies, *chunk: Array) -> tuple[Studies, Chunk]:
        return self.watched(state, chunk[0] + 1, "the studies' sizes", DECLARE), chunk

    def advance(self, state: Studies, add: Accumulate, sizes: Array, columns: Array) -> Studies:
        tails, curves = np.split(columns, [len(state.tails)])
        return state._replace(
            pool=state.pool.add(add, curves),
            studies=state.studies + add(np.ones(sizes.shape)),
            n=state.n + add(sizes),
            tails=Tails(*map(np.add, state.tails, add(tails))),
        )

    def judged(self, state: Studies, final: Studies) -> Studies:
        if self.assume_normal:
            return state
        return state._replace(guarded=1.0 * (final.tails.suspect() | (self.assume_normal is False)))

    def curve(self, state: Studies) -> Likelihood:
        return state.pool.curve(self._like)

    def log_evalue(self, state: Studies) -> Array:
        exact = super().log_evalue(state)
        if not state.guarded.any():
            return exact
        # The null is rejected only if it would be with any bias up to the allowance.
        down, up = state.guarded * state.tails.allowance(state.n)
        null = np.nan_to_num(self.peak(state)).clip(self.shift - up, self.shift - down)
        curve = self.curve(state).shifted(null)
        return np.minimum(exact, log_evalue(curve, self.prior, self.alternative))

    def interval(self, state: Studies, threshold: float) -> tuple[Array, Array]:
        low, high = super().interval(state, threshold)
        down, up = state.guarded * state.tails.allowance(state.n)
        return low + down, high + up

    def sequence(self, state: Studies, steps: Steps, slices: int, threshold: float) -> Array:
        # The allowance changes which steps set records.
        kind = SequentialTest if state.guarded.any() else PooledTest
        return kind.sequence(self, state, steps, slices, threshold)

    def size(self, state: Studies) -> Array:
        return state.n

    def describe(self, state: Studies) -> Description:
        count, caveats, effect = state.studies.max(initial=0), Caveat(self.inherited), self.effect
        words = self.described(
            "Safe meta-analysis",
            effect.coarse_name if Caveat.COARSE_TIMES in caveats else effect.name,
            "the log ratio" if effect.is_ratio else "the shared effect in standard deviations",
            assumptions="each study meets its own assumptions and has its own subjects, and none "
            "is left out because of its result; the null holds in every study, and the interval "
            "needs the same effect in all",
            caveats=caveats,
            stopping="You may decide after each study whether to add another.",
            sample=f"in {count:,.0f} {'study' if count == 1 else 'studies'}",
            step="studies",
        )
        if not (state.guarded * state.tails.allowance(state.n)).any():
            return words
        why = PLAINLY_SKEWED if state.tails.plain().any() else OWN_SAFEGUARD
        return safeguarded(words, why if self.assume_normal is None else NOT_ASSUMED)


def _inherited(values: list[Any], name: str) -> Any:
    for index, other in enumerate(values):
        if other != values[0]:
            raise ValueError(
                f"results[0] has {name} {values[0]!r} and results[{index}] has {other!r}; pass "
                f"the {name} that was planned for the meta-analysis as {name}="
            )
    return values[0]


def meta_analysis(
    results: Any,
    *,
    null: float | None = None,
    alternative: str | None = None,
    prior: Prior | None = None,
    effect_size: float | None = None,
    odds_ratio: float | None = None,
    hazard_ratio: float | None = None,
    rate_ratio: float | None = None,
    assume_normal: bool | None = None,
    labels: Any = None,
    cumulative: bool | None = None,
) -> Result:
    """Pool studies of one shared effect: multiply their likelihood curves, then apply the prior.

    The null hypothesis is that no study has any effect. Whether to run or add another study may
    depend on the earlier ones (Proposition 2 in the paper; Chapter 15), but whether a study is
    included must not depend on its own result. Different effects in different studies leave the
    test valid, and void the interval: the result's `heterogeneity` is the evidence for that, and
    its printout says when there is enough. The guarantee is the weakest of the studies'.

    Skewed data bias each t statistic a little, and the biases add up. So the evidence about skew is
    pooled too, from z- and t-tests on rows, and if it is plain the test allows for that bias. This
    needs about 20 observations a study, or 50 an arm if long-tailed arms differ in spread. The
    allowance is also made for studies with no spread, and if those with their own safeguard, such
    as default regressions, hold over a tenth of the information. For studies of yes or no, the
    tests of counts are exact, and need far less data.

    Parameters
    ----------
    results : sequence of Result, or Result
        The studies in order of time, all of one kind: z- and t-tests (from data or summaries) and
        regressions of one coefficient, `binomtest`, conditional `two_proportions`, `poisson_rates`
        or `logrank`. They must agree on which group comes first. A single result of arrays gives
        one study for each entry along its first axis. In a list of such results each is one study,
        and there is one analysis per entry.
    null, alternative, prior : optional
        Chosen before seeing the studies. Left out, they are taken from the results, which must
        then agree.
    effect_size, odds_ratio, hazard_ratio, rate_ratio : float, optional
        The effect to plan for, in place of `prior`, under the name that the studies' test uses.
    assume_normal : bool, optional
        As in `ztest`, for the studies of means together.
    labels : sequence, optional
        The studies' names, for ``plot(forest=True)``. `update` takes more, and refuses a repeat.
    cumulative : bool, optional
        Whether the results are running summaries of one study of means, such as one for each day,
        from one test with the same options. Each then replaces the one before, and the path runs
        over them. Pooled, they would count the same people many times, so results whose sizes keep
        rising or falling are refused until you say, as in `two_proportions`.

    Returns
    -------
    Result
        It has a path over the studies, and its `update` takes the results of new ones. When a
        study that is already in has grown, pool the whole list again: `update` refuses to count its
        earlier data twice. The estimate and interval are for the ratio, or for the effect in
        standard deviations.

    Examples
    --------
    >>> import evlib as ev
    >>> studies = ev.ttest_from_stats([2.1, 1.4, 2.6], n=[20, 25, 40])
    >>> round(ev.meta_analysis(studies).evalue, 1)
    39.4
    """
    check_option(cumulative, "cumulative", (None, False, True))
    check_option(assume_normal, "assume_normal", (None, False, True))
    listed = _as_list(results)
    if not listed:
        raise ValueError("results is empty; start with one study, and add the others with update")
    results = results if isinstance(results, Result) else listed
    tests: list[Any] = [result.test for result in listed]
    effect = tests[0].effect
    planned = {"effect_size": effect_size, "odds_ratio": odds_ratio, "hazard_ratio": hazard_ratio}
    planned["rate_ratio"] = rate_ratio
    for name, value in planned.items():
        if value is not None and name != effect.keyword:
            raise ValueError(f"{name} does not apply to these studies; use {effect.keyword}")
    if alternative is None:
        alternative = _inherited([test.alternative for test in tests], "alternative")
    if null is None:
        alike = [test for test in tests if test.effect == effect]
        null = _inherited([t.null if cumulative else _on_the_curve(t) for t in alike], "null")
    if prior is None and planned.get(effect.keyword) is None:
        prior = _inherited([test.prior for test in tests], "prior")
    prior = effect.prior(prior, planned.get(effect.keyword), alternative, null or 1)
    if cumulative:
        if assume_normal is not None or labels is not None:
            raise ValueError(
                "assume_normal and labels are for separate studies; with cumulative=True leave "
                "them out, and give assume_normal to the test of each look"
            )
        return successive_looks(results, tests[0], null, prior, alternative)
    test = MetaAnalysis(
        first=tests[0], null=null, prior=prior, alternative=alternative, assume_normal=assume_normal
    )
    return run(test, results, labels=labels, cumulative=cumulative)


def _on_the_curve(test: EffectTest) -> float:
    """A study's null value in the units of the pooled effect."""
    return test.null if test.shift else float(test.effect.is_ratio)
