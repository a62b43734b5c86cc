"""A bet on a study's planned last look."""

import math
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np
import scipy

from .._core.effect import EffectTest
from .._core.piles import Steps
from .._core.result import Result
from .._core.scan import State, last_step
from .._core.words import Caveat, Description
from .._core.wrapper import Wrapped, Wrapper
from .._curves.likelihood import SIGNS
from .._numerics.arrays import Accumulate, Array, running
from .._storage import stored

RESERVE = 0.05  # the share of the stake that stays on the open-ended e-value


@stored("deadline")
@dataclass(frozen=True)
class Deadline:
    """A bet that pays 1/alpha if the score reaches a barrier by the time the study has `size`.

    With f the share of `size` that has passed, score · sqrt(f) is a Brownian motion in f under the
    null. The chance that it still reaches the barrier is a supermartingale, and starts at `spent`.
    """

    size: int
    alpha: float
    spent: float
    two_sided: bool

    def log_evalue(self, score: Array, size: Array, log_open_ended: Array) -> Array:
        """The bet plus the reserve. The chance is by reflection; for two sides, the sum of both."""
        share = np.minimum(size / self.size, 1)
        barrier = -scipy.special.ndtri(self.spent / (4 if self.two_sided else 2))
        left = np.sqrt(np.maximum(1 - share, 1e-100))
        sides = (score, -score) if self.two_sided else (score,)
        tails = [scipy.special.ndtr((z * np.sqrt(share) - barrier) / left) for z in sides]
        with np.errstate(divide="ignore"):
            bet = np.log(np.minimum(2 * sum(tails), 1)) - np.log(self.alpha)
        return np.logaddexp(bet, log_open_ended + np.log1p(-self.spent / self.alpha))


def standing(test: Any, state: State) -> tuple[Array, ...]:
    """How far a study has come, and its score in the direction that is tested."""
    score = np.nan_to_num(test.score(state)) * (SIGNS[test.alternative] or 1)
    return np.broadcast_arrays(test.progress(state), score)


@stored("deadline test")
@dataclass(frozen=True, kw_only=True)
class DeadlineTest(Wrapper):
    """Its own state is 0 until the deadline, and from then on the score at the deadline."""

    inner: EffectTest
    deadline: Deadline
    proved: bool

    def view(self, result: Result) -> Result:
        """A result of the inner test, with this bet on its data."""
        final, slices = Wrapped(result.state), math.prod(result.shape)
        settled = self.along(attrgetter("own"), final, result.steps or Steps(), (slices,))
        own = settled[:, -1:].sum(axis=1, keepdims=True)  # which is 0 if there are no steps
        return replace(result, test=self, state=Wrapped(result.state, own))

    def advance(self, state: Wrapped, add: Accumulate, /, *chunk: Any, **unused: Any) -> Wrapped:
        inner, end = self.inner.advance(state.inner, running, *chunk), self.deadline.size
        before, after = (
            standing(self.inner, self.inner.judged(s, s)) for s in (state.inner, inner)
        )
        size, score = (
            np.concatenate([np.broadcast_to(first, (len(rest), 1)), rest], axis=-1)
            for first, rest in zip(before, after, strict=True)
        )
        # A step that runs past the deadline counts in full, scaled to the variance that was left.
        left, taken, walk = end - size[:, :-1], np.diff(size), score * np.sqrt(size / end)
        last = (left > 0) & (left <= taken)
        scale = np.sqrt(np.where(last, left, 0) / np.maximum(taken, 1))
        settled = state.own + add(last * (walk[:, :-1] + scale * np.diff(walk)))
        return Wrapped(inner if add is running else last_step(inner), settled)

    def log_evalue(self, state: Wrapped) -> Array:
        size, score = standing(self.inner, state.inner)
        score = np.where(size < self.deadline.size, score, state.own)
        return self.deadline.log_evalue(score, size, self.inner.log_evalue(state.inner))

    def with_rows(self, state: Wrapped, steps: Steps, nulls: tuple[float, ...] = ()) -> Any:
        if nulls:  # the bet is on one null alone, so margins are those of the open-ended test
            return self.inner.with_rows(state.inner, steps, nulls)
        return super().with_rows(state, steps)

    def describe(self, state: Wrapped) -> Description:
        words, bet = self.inner.describe(state.inner), self.deadline
        note = (
            f"{bet.spent / bet.alpha:.0%} of the stake is on reaching {1 / bet.alpha:.4g} by the "
            "plan's maximum size, and is settled there. The interval is the open-ended test's, so "
            "it can include the null value when this test rejects."
        )
        caveats = words.caveats if self.proved else words.caveats | Caveat.ASYMPTOTIC
        return words._replace(caveats=caveats, notes=(*words.notes, ("Deadline", note)))
