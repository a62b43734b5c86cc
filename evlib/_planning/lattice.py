"""Crossing probabilities for counts, by dynamic programming on the lattice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._curves.binomial import BinomialLikelihood
from .._numerics.arrays import Array, blocks
from .._progress import progress_bar
from .boundary import ByLook, find_boundary
from .deadline import Deadline
from .family import Crossings, Family

LOG_TAIL = 32.0  # counts less likely than exp(-32) are dropped


def likely_counts(n: Array, rate: float) -> tuple[Array, Array]:
    """The ends of the range outside which Bernstein's inequality leaves a negligible chance."""
    reach = LOG_TAIL / 3 + np.sqrt(LOG_TAIL**2 / 9 + 2 * LOG_TAIL * n * rate * (1 - rate))
    ends = np.floor(n * rate - reach), np.ceil(n * rate + reach)
    return np.maximum(ends[0], 0).astype(np.int64), np.minimum(ends[1], n).astype(np.int64)


def binomial_rows(n: Array, rate: float) -> tuple[Array, Array]:
    """For each n, a row of the likely counts and a row of their probabilities."""
    low, high = likely_counts(n, rate)
    counts = np.minimum(low[:, None] + np.arange((high - low).max() + 1), high[:, None])
    before = counts[:, :-1]
    with np.errstate(divide="ignore"):
        ratios = np.log(np.diff(counts) * (n[:, None] - before) / (before + 1) * rate / (1 - rate))
    logs = np.pad(ratios.cumsum(axis=1), ((0, 0), (1, 0)))
    return counts, scipy.special.softmax(logs, axis=1)


@dataclass(frozen=True)
class BinomialWalk(Family):
    """Successes with probability `rate`, tested against `null` after every `batch` trials."""

    null: float
    rate: float
    batch: int

    @property
    def limit(self) -> int:
        return int(2e6 / self.batch ** (2 / 3))  # the work grows as looks^(3/2) · batch

    def _excess(self, k: Array, looks: Array) -> Array:
        n = looks * self.batch
        likelihood = BinomialLikelihood(k, np.maximum(n - k, 0), scipy.special.logit(self.null))
        score = (k - n * self.null) / np.sqrt(n * self.null * (1 - self.null))
        return self.rule.excess(likelihood, score, looks)

    def excess(self, score: Array, looks: Array) -> Array:
        mean = looks * self.batch * self.null
        count = np.clip(mean + score * np.sqrt(mean * (1 - self.null)), 0, looks * self.batch)
        return self._excess(count, looks)

    def _count(self, share: Array, looks: Array) -> Array:
        """The count that lies `share` of the way from the null's mean to all successes."""
        return looks * self.batch * (1 - (1 - share) * (1 - self.null))

    @cached_property
    def _boundary(self) -> ByLook:
        return find_boundary(
            lambda share, looks: self._excess(self._count(share, looks), looks),
            lambda looks: np.sqrt(self.null / (1 - self.null) / (looks * self.batch)),
            1,
            self.rule,
            self.limit,
        )

    @cached_property
    def _mirror(self) -> "BinomialWalk":
        """The same walk with failures for successes; priors are symmetric."""
        return replace(self, null=1 - self.null)

    def _fewest(self, looks: Array) -> Array:
        """The fewest successes that reject, or one more than the number of trials."""
        n = looks * self.batch
        count = np.minimum(self._count(self._boundary(looks), looks), n + 1)
        fewest, nearest = np.ceil(count), np.round(count)
        # Where the spline is too near a whole number to settle it, ask the test itself.
        reach = 1 if self.rule.deadline else 0.004 + 30 / looks
        doubt = (np.abs(count - nearest) <= reach) & (nearest <= n)
        if doubt.any():
            fewest[doubt] = nearest[doubt] + (self._excess(nearest[doubt], looks[doubt]) < 0)
        return fewest.astype(np.int64)

    def edges(self, looks: Array) -> tuple[Any, Array]:
        """The test rejects counts up to the first and from the second."""
        upper = self._fewest(looks)
        if not self.rule.two_sided:
            return -1, upper
        mirrored = upper if self.null == 0.5 else self._mirror._fewest(looks)
        return looks * self.batch - mirrored, upper

    def fixed_power(self, looks: Array) -> Array:
        def at_least(k: Array, rate: float) -> Array:
            return np.where(k > n, 0, scipy.special.betainc(k, np.maximum(n - k + 1, 1), rate))

        n, (lower, upper) = looks * self.batch, self.edges(looks)
        return at_least(upper, self.rate) + at_least(n - lower, 1 - self.rate)

    def fixed(self, power: float) -> int | None:
        """The power of one look can fall as n grows, so an earlier look may have it too."""
        if not (look := super().fixed(power)):
            return None
        before = np.arange(max(1, look - 200 - 40 * int(look**0.5)), look + 1)
        return int(before[(self.fixed_power(before) >= power).argmax()])

    def _windows(self, horizon: int, advance: Callable[[int], None]) -> Iterator[list[int]]:
        """Each look and the counts at which the test goes on. Unlikely ones count as stopped."""
        for part in blocks(horizon, 2**14):
            looks = np.arange(part.start, part.stop) + 1
            lower, upper = self.edges(looks)
            low, high = likely_counts(looks * self.batch, self.rate)
            ends = np.maximum(lower + 1, low), np.minimum(upper, high + 1)
            yield from np.column_stack([looks, *ends]).tolist()
            advance(len(looks))

    def crossing(self, horizon: int) -> Crossings:
        counts, chances = (row[0] for row in binomial_rows(np.array([self.batch]), self.rate))
        kernel, least = chances[::-1].copy(), int(counts[0])
        stopped, alive, first = np.zeros(horizon + 1), np.ones(1), 0
        with progress_bar("Planning", "looks", horizon, self.progress) as advance:
            for look, start, end in self._windows(horizon, advance):
                alive, first = np.correlate(alive, kernel, "full"), first + least
                start = max(start - first, 0)
                end = max(end - first, start)
                stopped[look] = sum(alive[:start].tolist()) + sum(alive[end:].tolist())
                alive, first = alive[start:end], first + start
                if not alive.size:
                    break
        crossed = np.minimum(stopped.cumsum(), 1)
        return Crossings(crossed.take, lambda look: 1e-10 + 1e-13 * look)


@dataclass(frozen=True)
class ThinnedWalk(Family):
    """A binomial test of a coin, which each of a look's `members` tosses with the chance `toss`.

    Two proportions in pairs are exactly that: the pairs that disagree toss a coin. Other tables,
    and risk sets, are approximated by a coin with their information, drift and skewness.
    """

    null: float
    rate: float
    toss: float
    members: int

    @cached_property
    def coin(self) -> BinomialWalk:
        batch = max(round(self.toss * self.members), 1)
        return BinomialWalk(self.rule, self.null, self.rate, batch, progress=self.progress)

    @property
    def limit(self) -> int:
        return int(min(self.coin.limit * self.coin.batch / self.toss, 1e12) / self.members)

    def excess(self, score: Array, looks: Array) -> Array:
        per_look = replace(self.coin, batch=self.members * self.toss)  # type: ignore[arg-type]
        return per_look.excess(score, looks)

    def _coin_looks(self, tosses: Array) -> Array:
        return (tosses + self.coin.batch // 2) // self.coin.batch

    def _average(self, function: ByLook, looks: Array) -> Array:
        """The mean of a function of the number of looks at the coin."""
        members, means = looks * self.members, np.empty(len(looks))
        low, high = likely_counts(members, self.toss)
        for part in blocks(len(looks), 2**17 // int((high - low).max() + 1)):
            tosses, chances = binomial_rows(members[part], self.toss)
            means[part] = (function(self._coin_looks(tosses)) * chances).sum(axis=1)
        return np.minimum(means, 1)

    def fixed_power(self, looks: Array) -> Array:
        def power(counts: Array) -> Array:
            distinct, where = np.unique(np.maximum(counts.ravel(), 1), return_inverse=True)
            return self.coin.fixed_power(distinct)[where].reshape(counts.shape) * (counts > 0)

        return self._average(power, looks)

    def crossing(self, horizon: int) -> Crossings:
        if deadline := self.rule.deadline:
            return Crossings(self._to_deadline(deadline), lambda look: 0)
        most = likely_counts(np.array(horizon * self.members), self.toss)[1]
        crossed, error = self.coin.crossing(int(self._coin_looks(most)))
        return Crossings(lambda looks: self._average(crossed, looks), error)

    def _to_deadline(self, deadline: Deadline) -> ByLook:
        """Given the number of tosses by the deadline, the coin has a deadline of its own."""
        mean, shares = deadline.size * self.members * self.toss, []
        count = 7 if mean < 2000 else 1  # enough to smooth the lattice, while that is coarse
        for z in scipy.special.ndtri((np.arange(count) + 0.5) / count):
            end = max(round((mean + z * np.sqrt(mean * (1 - self.toss))) / self.coin.batch), 1)
            rule = replace(self.rule, deadline=replace(deadline, size=end))
            shares.append(replace(self.coin, rule=rule).crossing(end).crossed(np.arange(end + 1)))
        return lambda looks: np.mean(
            [np.interp(looks, np.linspace(0, deadline.size, len(s)), s) for s in shares], axis=0
        )
