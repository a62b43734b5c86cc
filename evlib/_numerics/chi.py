"""The moment-generating function of the chi distribution, the kernel of every t-type test."""

from functools import cache

import numpy as np
from numpy.polynomial import Polynomial

from .arrays import BLOCK, Array, blocks

SERIES_FROM = 16
MOST_TERMS = 8


def log_scaled_chi_mgf(a: Array, k: Array) -> Array:
    """log E[exp(a R)] - a²/2, where R has the chi distribution with any real k >= 1 degrees.

    Both methods expand around the integrand's mode, sqrt(k) exp(angle). Taking a²/2 out here
    spares the caller a cancellation when the t statistic is huge.
    """
    sinh = a * (0.5 / np.sqrt(k))
    cosh = np.sqrt(1 + sinh**2)
    angle = np.arcsinh(sinh)
    laplace = (k - 0.5) * angle + k * sinh * np.exp(-angle) - 0.5 * np.log(cosh)
    fewest = np.min(k, initial=np.inf)
    correction = np.asarray(_series(sinh / cosh, k, max(fewest, SERIES_FROM)))
    if fewest < SERIES_FROM:
        k = np.broadcast_to(k, np.shape(angle))
        small = k < SERIES_FROM
        correction[small] = _quadrature(np.asarray(angle)[small], k[small])
    return laplace + correction


def _series(tanh: Array, k: Array, fewest: float) -> Array:
    """The correction to Laplace's method in powers of 1/k, to about 1e-12."""
    terms = int(np.clip(np.ceil(9.6 / np.log10(fewest)) - 1, 1, MOST_TERMS))
    total = np.zeros_like(tanh)
    for coefficients in _polynomials()[terms - 1 :: -1]:
        term = coefficients[-1] * tanh
        for coefficient in coefficients[-2:0:-1]:
            term += coefficient
            term *= tanh
        total += term
        total /= k
    return total


@cache
def _polynomials() -> list[Array]:
    """The coefficient of each power of 1/k, as a polynomial in q = tanh(angle).

    The function M(a) solves M'' = a M' + k M. Putting a series for M'/M into that equation
    gives each term from the ones before it.
    """
    q = Polynomial([0.0, 1.0])
    slopes, integrals = [-(1 + q) / 4], []
    for _ in range(MOST_TERMS):
        products = sum(u * v for u, v in zip(slopes, reversed(slopes), strict=True))
        source = ((1 - q**2) * slopes[-1].deriv() - q * slopes[-1]) / 2 + products
        slopes.append(-(1 - q**2) * source / 2)
        integrals.append(-source.integ().coef)
    return integrals


# Trapezoid nodes in units of the peak's width, stretched on the left where the tail is long.
_STEPS = np.arange(-9.6, 7.0, 0.26)
_NODES = _STEPS - 0.12 * np.expm1(-0.7 * _STEPS)
_WEIGHTS = 1 + 0.084 * np.exp(-0.7 * _STEPS)


def _quadrature(angle: Array, k: Array) -> Array:
    """The correction to Laplace's method by quadrature in log R, for few degrees of freedom."""
    distinct, which = np.unique(k, return_inverse=True)
    mode_squared = np.concatenate([distinct, k * np.exp(2 * angle)])[:, None]
    dof = np.concatenate([distinct, k])[:, None]
    area = np.empty(len(dof))
    for part in blocks(len(dof), BLOCK // len(_NODES)):
        offset = _NODES / np.sqrt(mode_squared[part] + dof[part])
        excess = np.expm1(offset)
        exponent = dof[part] * (offset - excess) - 0.5 * mode_squared[part] * excess**2
        area[part] = np.exp(np.maximum(exponent, -100.0)) @ _WEIGHTS
    # The first rows are the same integral at a = 0, which normalises the rest.
    return np.log(area[len(distinct) :] / area[which])
