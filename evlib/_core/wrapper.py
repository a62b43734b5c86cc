"""Tests that take their data from another, and change its bet, its steps or its scale."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .._containers import Names
from .._numerics.arrays import ZERO, Accumulate, Array
from .._storage import stored
from .piles import Chunk, Seen, Steps
from .scan import State
from .sequential import Data, NotAvailable, SequentialTest
from .words import Description


class Wrapped(NamedTuple):
    inner: State
    own: State = ZERO


@dataclass(frozen=True, kw_only=True)
class Wrapper(SequentialTest):
    """A subclass defines `describe`, and whatever else it does not take from the inner test."""

    inner: SequentialTest

    def __post_init__(self) -> None:
        for name in ("axis", "nan_policy", "block", "at_once", "needs_rows"):
            object.__setattr__(self, name, getattr(self.inner, name))

    @property
    def prior(self) -> Any:
        return getattr(self.inner, "prior", None)

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.inner.arguments

    def read(self, **data: Any) -> tuple[Array, ...]:  # type: ignore[override]
        return self.inner.read(**data)

    def start(self) -> Wrapped:
        return Wrapped(self.inner.start())

    def advance(self, state: Wrapped, add: Accumulate, /, *chunk: Any, **unused: Any) -> Wrapped:
        return state._replace(inner=self.inner.advance(state.inner, add, *chunk))

    def log_evalue(self, state: Wrapped) -> Array:
        return self.inner.log_evalue(state.inner)

    def size(self, state: Wrapped) -> Array:
        return self.inner.size(state.inner)

    def estimate(self, state: Wrapped) -> Array:
        return self.inner.estimate(state.inner)

    def statistic(self, state: Wrapped) -> tuple[Array, Array]:
        return self.inner.statistic(state.inner)

    def interval(self, state: Wrapped, threshold: float) -> tuple[Array, Array]:
        return self.inner.interval(state.inner, threshold)

    def against(self, null: float, alternative: str) -> SequentialTest:
        raise NotAvailable("this result has no margins of its own; ask the plain test")

    def sequence(self, state: Wrapped, steps: Steps, slices: int, threshold: float) -> Array:
        return self.inner.sequence(state.inner, steps, slices, threshold)

    def with_rows(self, state: Wrapped, steps: Steps, nulls: tuple[float, ...] = ()) -> Any:
        return self, state._replace(inner=self.inner.with_rows(state.inner, steps)[1])

    def restated(self, state: Wrapped, data: Data) -> Self:
        inner = self.inner.restated(state.inner, data)
        return self if inner is self.inner else replace(self, inner=inner)

    def align(self, known: tuple[Names, ...], data: Data) -> tuple[Names, ...]:
        return self.inner.align(known, data)

    def studies(self, known: Seen, data: Data) -> Seen:
        return self.inner.studies(known, data)

    def prepare(self, state: Wrapped, *chunk: Array) -> tuple[Wrapped, Chunk]:
        inner, chunk = self.inner.prepare(state.inner, *chunk)
        return state._replace(inner=inner), chunk

    def judged(self, state: Wrapped, final: Wrapped) -> Wrapped:
        return state._replace(inner=self.inner.judged(state.inner, final.inner))


@stored("equivalence")
@dataclass(frozen=True, kw_only=True)
class Equivalence(Wrapper):
    """Under the null one of the two one-sided nulls holds, so the smaller e-value is valid."""

    low: float
    high: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._sides()
        if not self.low < self.high:
            raise ValueError(f"low is {self.low} and high is {self.high}; low must be below high")

    def _sides(self) -> tuple[SequentialTest, SequentialTest]:
        return self.inner.against(self.low, "greater"), self.inner.against(self.high, "less")

    def log_evalue(self, state: Wrapped) -> Array:
        return np.minimum(*[side.log_evalue(state.inner) for side in self._sides()])

    def describe(self, state: Wrapped) -> Description:
        above, below = (side.describe(state.inner) for side in self._sides())
        low, high = f"{self.low:.12g}", f"{self.high:.12g}"
        return above._replace(
            title=f"{above.title}, for equivalence",
            null=f"{above.parameter} ≤ {low} or ≥ {high}",
            alternative=f"{low} < {above.parameter} < {high}",
            null_value=np.nan,
            prior=above.prior and f"{above.prior}, from each margin inwards",
            caveats=above.caveats | below.caveats,
        )
