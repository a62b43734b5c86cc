"""The likelihood of a normal mean with known variance."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy

from .._numerics.arrays import Array
from .._numerics.quadrature import laguerre_rule
from ..priors import Cauchy, Density, Normal, Prior
from .cauchy import log_cauchy_mixture
from .intervals import critical_value
from .likelihood import Likelihood

HALF_NORMAL_MEAN = math.sqrt(2 / math.pi)


@dataclass(frozen=True)
class GaussianLikelihood(Likelihood):
    """The log likelihood ratio d · score - d² · information / 2."""

    score: Array
    information: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast(self.score, self.information).shape

    def log_ratio(self, effect: Any) -> Array:
        return effect * (self.score - (0.5 * effect) * self.information)

    def shifted(self, null: Array) -> Likelihood:
        return GaussianLikelihood(self.score - null * self.information, self.information)

    def log_mixture(self, prior: Density, sign: int) -> Array:
        if isinstance(prior, Cauchy):
            z = self.score / np.sqrt(np.maximum(self.information, 1e-300))
            return log_cauchy_mixture(_from_z, prior.scale**2 * self.information, z**2, sign, z)
        precision = prior.scale**-2 + self.information
        normal = isinstance(prior, Normal)
        if sign:
            z = self.score * (sign / np.sqrt(precision))
            twice = 2 * (_log_half_normal_mgf(z) if normal else _log_half_moment_mgf(z))
        else:
            twice = self.score / precision
            twice *= self.score
            twice = twice if normal else twice + 2 * np.log1p(twice)
        # Working in place spares the cache, which is what limits the plain z path.
        precision *= prior.scale**2
        twice -= np.log(precision) if normal else 3 * np.log(precision)
        twice *= 0.5
        return twice


def _from_z(n: Array, z: Array) -> GaussianLikelihood:
    return GaussianLikelihood(z * np.sqrt(n), n)


def critical_z(n: Array, prior: Prior, alternative: str, threshold: float) -> Array:
    """The z statistic of n observations at which the log e-value reaches `threshold`."""
    if isinstance(prior, Normal) and alternative == "two-sided":
        weight = prior.scale**2 * n
        with np.errstate(divide="ignore"):
            return np.sqrt((2 * threshold + np.log1p(weight)) * (1 + 1 / weight))
    return critical_value(partial(_from_z, n), prior, alternative, threshold)


def gaussian_margin(n: Array, prior: Prior, alternative: str, threshold: float) -> Array:
    """How far the mean of n observations of unit variance must be from a null to reject it."""
    with np.errstate(divide="ignore"):
        return critical_z(n, prior, alternative, threshold) / np.sqrt(n)


def _log_half_normal_mgf(z: Array) -> Array:
    """log E[exp(z |X|)] for standard normal X."""
    # Beyond 10 the normal distribution function is 1, and erfcx would soon overflow.
    capped = np.minimum(z, 10.0)
    return np.log(scipy.special.erfcx(-math.sqrt(0.5) * capped)) + 0.5 * (z**2 - capped**2)


def _log_half_moment_mgf(z: Array) -> Array:
    """log E[X² exp(z |X|)] for standard normal X."""
    near = np.maximum(z, -10.0)
    half = _log_half_normal_mgf(near)
    logs = np.asarray(half + np.log(1 + near**2 + HALF_NORMAL_MEAN * near * np.exp(-half)))
    # Far on the wrong side those terms cancel, so integrate there instead.
    far = z < near
    if far.any():
        rate = -np.asarray(z)[far]
        nodes, weights = laguerre_rule(14)
        area = np.exp(-0.5 * (nodes / rate[:, None]) ** 2) @ (weights * nodes**2)
        logs[far] = np.log(HALF_NORMAL_MEAN * area) - 3 * np.log(rate)
    return logs
