"""The z statistic and the t statistics as walks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._curves.gaussian import GaussianLikelihood
from .._curves.student import StudentLikelihood
from .._numerics.arrays import ZERO, Array
from .boundary import ByLook, find_boundary
from .family import first_reaching
from .quadrature import beta_rule, window
from .walk import REACH, Grid, Step, Walk


@dataclass(frozen=True)
class GaussianWalk(Walk):
    """The z statistic, with `information` observations in each look."""

    information: float

    grids = Grid(52, 3072, 32, 0, 2000, 192), Grid(44, 1536, 28, 0, 1000, 96)

    def excess(self, score: Array, looks: Array) -> Array:
        information = self.information * looks
        likelihood = GaussianLikelihood(score * np.sqrt(information), information)
        return self.rule.excess(likelihood, score, looks)

    @cached_property
    def edge(self) -> ByLook:
        return find_boundary(self.excess, np.ones_like, np.inf, self.rule, self.limit)

    def mean(self, looks: Array) -> Array:
        return self.effect * np.sqrt(self.information * looks)

    def bulk(self, looks: Array) -> tuple[Array, Array]:
        return self.mean(looks) - REACH, self.mean(looks) + REACH

    def density(self, looks: Array, values: Array) -> Array:
        return np.exp(-0.5 * (values - self.mean(looks)) ** 2) / np.sqrt(2 * np.pi)

    def step_size(self, before: Array, looks: Array, edge: Array) -> Array:
        return np.sqrt(1 - before / looks)

    def stepper(self, looks: Array, grid: Grid) -> Step:
        old, new = _shares(looks)
        nodes, weights = window(np.array(-REACH), np.array(REACH), REACH, grid.inner)
        total = weights @ np.exp(-0.5 * nodes**2)

        def step(i: int, edge: float, z: Array) -> tuple[Array, Array]:
            centre, floor = old[i] * z, -edge if self.rule.two_sided else -np.inf
            ends = (floor - centre) / new[i], (edge - centre) / new[i]
            noise, width = window(*ends, REACH, grid.inner)
            return centre[:, None] + new[i] * noise, np.exp(-0.5 * noise**2) * (width / total)

        return step


@dataclass(frozen=True)
class StudentWalk(Walk):
    """The t statistic as the angle arctan(t / sqrt(dof)). A look adds `batch` to the groups.

    With groups of one size Welch's statistic is the pooled one, so `welch` only moves the boundary.
    Otherwise it is nearly a t statistic with Satterthwaite's degrees of freedom.
    """

    batch: tuple[int, ...]
    welch: bool = False

    grids = Grid(44, 1024, 28, 3, 300, 128), Grid(36, 640, 24, 2, 150, 64)

    def size(self, looks: Array) -> Array:
        return looks / sum(1 / count for count in self.batch)

    def dof(self, looks: Array) -> Array:
        if not self.welch or len(set(self.batch)) == 1:
            return np.round(looks * float(sum(self.batch))) - len(self.batch)
        noise: Any = sum(1 / (n**2 * np.maximum(looks * n - 1, 1e-9)) for n in self.batch)
        return sum(1 / n for n in self.batch) ** 2 / noise

    def _used(self, looks: Array) -> Array:
        """The degrees of freedom that the test itself uses."""
        return looks * min(self.batch) - 1 if self.welch else self.dof(looks)

    def _excess(self, slope: Array, looks: Array) -> Array:
        used = np.maximum(self._used(looks), 0)
        likelihood = StudentLikelihood.from_slope(slope, self.size(looks), used)
        if not self.rule.deadline:  # nothing else needs the score, which is slow to find
            return self.rule.excess(likelihood, ZERO, looks)
        tail = scipy.special.stdtr(np.maximum(used, 1), -slope * np.sqrt(used))
        return self.rule.excess(likelihood, -scipy.special.ndtri(tail), looks)

    def excess(self, score: Array, looks: Array) -> Array:
        squares = np.minimum(score**2 / np.maximum(self._used(looks) - 0.5, 0.5), 100)
        return self._excess(np.sign(score) * np.sqrt(np.expm1(squares)), looks)

    def drift(self) -> tuple[float, float]:
        dof = min(self.batch) if self.welch else sum(self.batch)
        return np.sign(self.effect) * np.sqrt(dof * np.log1p(self.textbook[0] ** 2 / dof)), 1

    @cached_property
    def edge(self) -> ByLook:
        def excess(r: Array, looks: Array) -> Array:
            scale = np.sqrt(np.maximum(self.dof(looks), 1) / np.maximum(self._used(looks), 1))
            return self._excess(np.tan(np.arcsin(r)) * scale, looks)

        sine = find_boundary(excess, lambda n: (self.dof(n) + 1) ** -0.5, 1, self.rule, self.limit)
        return lambda looks: np.arcsin(np.minimum(sine(looks), 1))

    def bulk(self, looks: Array) -> tuple[Array, Array]:
        dof = np.maximum(self.dof(looks), 1)
        # The point (normal, chi) stays in a disc; these are the angles under which we see it.
        shift, root = self.effect * np.sqrt(self.size(looks)), np.sqrt(dof)
        turn = np.arcsin(np.minimum(REACH / np.hypot(shift, root), 1))
        reach = np.where(turn < np.pi / 2, turn, np.pi)
        centre = np.arctan2(shift, root)
        return np.maximum(centre - reach, -np.pi / 2), np.minimum(centre + reach, np.pi / 2)

    def density(self, looks: Array, values: Array) -> Array:
        dof = np.maximum(self.dof(looks), 1)
        likelihood = StudentLikelihood.from_slope(slope := np.tan(values), self.size(looks), dof)
        log_null = (1 - dof) / 2 * np.log1p(slope**2) + np.log(scipy.special.poch(dof / 2, 0.5))
        return np.exp(log_null + likelihood.log_ratio(self.effect)) / np.sqrt(np.pi)

    def step_size(self, before: Array, looks: Array, edge: Array) -> Array:
        share = 1 - before / looks
        return np.cos(edge) ** 2 * np.sqrt(share * (1 + np.tan(edge) ** 2 / 2) / self.dof(looks))

    def stepper(self, looks: Array, grid: Grid) -> Step:
        """Undo a step: tan(past) = (old tan(now) - new sin(turn)) / (cos(turn) sqrt(kept)).

        The step's mean, set against the earlier mean, is one residual, and sin(turn) is its
        share of the root sum of squares. Of the rest, the share `kept` was there before.
        """
        (old, new), dof = _shares(looks), self.dof(looks)
        within = np.diff(dof) - 1
        # With few degrees of freedom `kept` varies widely, and needs many more nodes.
        counts = np.where(within, grid.spread * np.select([dof < 8, dof < 60], [24, 2], 1)[:-1], 0)
        shares = [(np.ones(1), np.ones(1))] * len(within)
        for count in np.unique(counts[counts > 0]):
            steps = np.flatnonzero(counts == count)
            for i, *rule in zip(
                steps, *beta_rule(dof[steps] / 2, within[steps] / 2, count), strict=True
            ):
                shares[i] = tuple(rule)
        reach = np.arccos(np.exp(-0.5 * REACH**2 / np.maximum(dof[1:] - 2, 1e-3)))
        nodes, weights = window(np.array(-1), np.array(1), 1, grid.inner)
        total = reach * (_cosine_power(np.sin(reach[:, None] * nodes), dof[1:, None] - 2) @ weights)

        def step(i: int, edge: float, now: Array) -> tuple[Array, Array]:
            kept, chance = shares[i]
            centre, slope = old[i] * np.tan(now)[:, None], np.tan(edge) * np.sqrt(kept)
            tilt = np.arctan2(slope, new[i])
            swing = np.arcsin(np.minimum(np.maximum(centre / np.hypot(slope, new[i]), -1), 1))
            start, end = swing - tilt, np.pi - swing - tilt
            if self.rule.two_sided:
                start, end = np.maximum(start, tilt - swing - np.pi), np.minimum(end, swing + tilt)
            turn, width = window(start, end, reach[i], grid.inner)
            sine = np.sin(turn)
            past = np.arctan2(
                centre[..., None] - new[i] * sine, np.sqrt((1 - sine**2) * kept[:, None])
            )
            return past, _cosine_power(sine, dof[i + 1] - 2) * width * (chance[:, None] / total[i])

        return step

    def classical(self, power: float) -> float:
        def t_test_power(sizes: Array) -> Array:
            looks = sizes / self.batch[-1]  # the classical test need not end on a whole look
            dof = np.maximum(self.dof(looks), 0)
            t = -scipy.special.stdtrit(np.maximum(dof, 1), self.rule.tail)
            return self.beyond(looks, np.arctan2(t, np.sqrt(dof))) * (dof >= 1)

        normal = super().classical(power)
        if normal > self.limit:
            return normal
        # Estimating the variance costs about z²/2 observations, where z is the critical value.
        most = int(normal * self.batch[-1] - 4 * np.log(self.rule.tail)) + 16
        return first_reaching(t_test_power, power, 0, most) / self.batch[-1]


def _shares(looks: Array) -> tuple[Array, Array]:
    """The roots of the shares of the data that came before each step and in it."""
    return np.sqrt(looks[:-1] / looks[1:]), np.sqrt(np.diff(looks) / looks[1:])


def _cosine_power(sine: Array, power: Array) -> Array:
    """The cosine to a power that may be huge, and would magnify the cosine's rounding."""
    return np.exp(0.5 * power * np.log1p(-np.minimum(sine**2, 1 - 1e-16)))
