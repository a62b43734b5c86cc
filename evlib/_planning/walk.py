"""Crossing probabilities for a continuous statistic.

The statistic is sufficient, so the law of its last value given its present one is free of the
effect. We carry P(not yet stopped | statistic) from look to look. That is a smooth function on
the region where the test continues, and it is held at Gauss nodes, which crowd at the boundary
where it bends. Integrating it against the statistic's density gives P(not yet stopped).

Late in a long study one step stands for k looks. A Gaussian walk overshoots a boundary by 0.5826
steps on average, so the boundary is moved in by the difference between the two overshoots. Their
variances and the rounding up to a whole step differ too, which moves the clock by (k - 1)/4.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import scipy

from .._numerics.arrays import Array
from .._numerics.quadrature import legendre_rule
from .boundary import ByLook
from .family import Crossings, Family, first_reaching
from .quadrature import interpolation_table

OVERSHOOT = 0.5825971579390107  # -zeta(1/2) / sqrt(2 pi)
REACH = 6.5  # standard deviations beyond which a density is dropped

# From a step's index, the boundary before it and the statistic's values after it, to quadrature
# nodes and weights for its value before, within that boundary.
Step = Callable[[int, float, Array], tuple[Array, Array]]


class Grid(NamedTuple):
    """How finely a recursion is run."""

    nodes: int  # that hold the function
    table: int  # points at which it is tabulated
    inner: int  # for the integral over one step
    spread: int  # for the residual sum of squares that a step adds
    single: int  # looks that are taken one by one
    stride: int  # after which a step grows by one look in every `stride`


@dataclass(frozen=True)
class Walk(Family):
    """A continuous statistic with symmetric boundaries. Its effect is in standard deviations."""

    effect: float

    grids: ClassVar[tuple[Grid, Grid]]  # for the answer, and for its error

    @property
    def edge(self) -> ByLook:
        """The value at which the test rejects."""
        raise NotImplementedError

    def bulk(self, looks: Array) -> tuple[Array, Array]:
        """An interval that holds all but a negligible part of the statistic's distribution."""
        raise NotImplementedError

    def density(self, looks: Array, values: Array) -> Array:
        raise NotImplementedError

    def step_size(self, before: Array, looks: Array, edge: Array) -> Array:
        """The standard deviation of a step near the boundary."""
        raise NotImplementedError

    def stepper(self, looks: Array, grid: Grid) -> Step:
        raise NotImplementedError

    def fixed_power(self, looks: Array) -> Array:
        return self.beyond(looks, self.edge(looks))

    def crossing(self, horizon: int) -> Crossings:
        fine = self.follow(horizon, self.grids[0])

        def error(look: int) -> float:
            # Over the whole curve, so that a chance agreement at one look cannot hide the error.
            looks = np.append(np.linspace(1, look, 200), np.geomspace(1, look, 200)).round()
            coarse = self.follow(horizon, self.grids[1])
            return 2 * float(np.abs(fine(looks) - coarse(looks)).max()) + 2e-6

        return Crossings(fine, error)

    def in_reach(self, looks: Array, edge: Array) -> Array:
        low, high = self.bulk(looks)
        return (edge < high) | (self.rule.two_sided & (-edge > low))

    def region(self, looks: Array, edge: Array) -> tuple[Array, Array]:
        """The start and the width of the part of the bulk in which the test continues."""
        low, high = self.bulk(looks)
        low = np.minimum(np.maximum(low, -edge) if self.rule.two_sided else low, edge)
        return low, np.maximum(np.minimum(high, edge) - low, 0)

    def beyond(self, looks: Array, edge: Array, alive: Array | None = None) -> Array:
        """The chance of being past the edge now, or of not being `alive` within it."""
        alive = np.ones(48) if alive is None else alive
        nodes, weights = legendre_rule(alive.shape[-1])
        low, width = self.region(looks, edge)
        density = self.density(looks[:, None], low[:, None] + width[:, None] * nodes)
        return (1 - (density * alive) @ weights * width) * self.in_reach(looks, edge)

    def busy(self, horizon: int) -> tuple[int, int]:
        """The last look before any path can cross, and the first by which all have."""

        def first(condition: Callable[[Array, Array], Array]) -> int:
            def holds(looks: Array) -> Array:
                return condition(looks, self.edge(looks))

            probes = np.unique(np.geomspace(1, horizon, 200).round())
            found = np.append(holds(probes[:-1]), True).argmax()
            return first_reaching(holds, 1, probes[found - 1] if found else 0, probes[found])

        return first(self.in_reach) - 1, first(lambda *at: self.region(*at)[1] == 0)

    def schedule(self, horizon: int, grid: Grid) -> tuple[Array, Array, Array]:
        """The looks that are taken, their boundaries, and the times that they stand for."""
        start, end = self.busy(horizon) if horizon > grid.single else (0, horizon)
        # Crossings that all come late and together mean a steep approach, and need shorter steps.
        stride = int(grid.stride * (1 + 15 * (start / end) ** 2))
        taken = list(range(start, min(end, start + grid.single) + 1))
        while taken[-1] < end:
            taken.append(taken[-1] + 1 + (taken[-1] - start - grid.single) // stride)
        before, looks = np.array(taken[:-1], dtype=float), np.array(taken[1:], dtype=float)
        edge, merged = self.edge(looks), looks - before
        late = merged > 1
        step = self.step_size(before[late], looks[late], edge[late])
        edge[late] -= OVERSHOOT * step * (1 - merged[late] ** -0.5)
        return looks, edge, looks + (merged - 1) / 4

    def follow(self, horizon: int, grid: Grid) -> ByLook:
        looks, edge, times = self.schedule(horizon, grid)
        near = self.in_reach(looks, edge)  # the other looks stop nothing and can be left out
        crossed = np.zeros(len(looks))
        if near.any():
            alive = self.survive(looks[near], edge[near], grid)
            crossed[near] = self.beyond(looks[near], edge[near], alive)
        crossed = np.maximum.accumulate(np.append(0, crossed).clip(0, 1))
        times = np.append(times[0] - 1, times)
        with np.errstate(over="ignore"):
            curve = scipy.interpolate.PchipInterpolator(times, crossed)
        return lambda looks: curve(np.clip(looks, times[0], times[-1]))

    def survive(self, looks: Array, edge: Array, grid: Grid) -> Array:
        """P(not stopped before each look | the statistic), at the nodes of each look's region."""
        abscissae, table = interpolation_table(grid.nodes, grid.table)
        low, width = self.region(looks, edge)
        values = low[:, None] + width[:, None] * legendre_rule(grid.nodes)[0]
        step, alive = self.stepper(looks, grid), np.zeros(values.shape)
        alive[0] = 1
        for i in range(len(looks) - 1):
            if width[i] == 0:
                break
            past, weights = step(i, edge[i], values[i + 1])
            then = np.interp(past, low[i] + width[i] * abscissae, table @ alive[i])
            alive[i + 1] = (then * weights).reshape(grid.nodes, -1).sum(axis=1)
        return alive
